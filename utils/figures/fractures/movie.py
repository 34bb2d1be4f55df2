"""A wavefield animation as an animated PNG, which plays without a kernel."""

import io
from typing import Any

import numpy as np
from IPython import display
from matplotlib import colormaps, font_manager
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import binary_erosion

from utils.engines.cracks import waves
from utils.engines.cracks.marching import fast_march, rasterise
from utils.engines.cracks.specimen import ROCK_VELOCITY, SIZE, SOURCE
from utils.figures.fractures.specimens import draw_specimen
from utils.lesson import COLORS, subplots
from utils.lesson.rendering import render_png
from utils.lesson.style import DPI

# Few colours and few pixels keep the file under 1 MB.
SHADE_COUNT, ROCK_PIXELS = 9, 330
LEFT, TOP, WIDTH, HEIGHT = 62, 30, 570, 410  # pixels: the specimen's corner, and the image size
FRAME_COUNT, FRAME_MS, LAST_FRAME_MS = 80, 80, 1500
MAX_AMPLITUDE = 0.06  # the colour scale saturates just below the direct wave at the far wall
WAVE_COLORS = colormaps["RdBu_r"](np.linspace(0.12, 0.88, SHADE_COUNT))
GREYS = ["white", "#CCCCCC", COLORS["grey"], "#555555", COLORS["black"]]
LINE_COLORS = [*GREYS, COLORS["blue"], COLORS["vermilion"]]
FRONT_COLOR = COLORS["green"]


def render_wave_movie(
    cracks: ArrayLike, source: ArrayLike = SOURCE, *, duration: float = 40.0, **settings: Any
) -> display.Image:
    """Animate the wavefield in one specimen, with the ray-theory wavefront over it.

    The rays start at the pulse's peak. `duration` is in µs, and `settings` are those of `fractures.waveforms`.
    """
    interval = duration / FRAME_COUNT
    field = waves.wavefield(cracks, source, interval=interval, duration=duration, **settings)
    rock = rasterise(cracks, waves.SPACING) * settings.get("rock_velocity", ROCK_VELOCITY) / ROCK_VELOCITY
    delay = 1000 * waves.PULSE_DELAY / settings.get("frequency", waves.FREQUENCY)
    arrivals = _resample_to_pixels(fast_march(rock, waves.SPACING, source)) + delay

    palette = (255 * to_rgba_array([*LINE_COLORS, *WAVE_COLORS, FRONT_COLOR])[:, :3]).round().astype(np.uint8)
    background = _render_background(cracks, source, palette)
    window = np.s_[TOP : TOP + ROCK_PIXELS, LEFT : LEFT + ROCK_PIXELS]
    is_blank = background[window] == 0
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 14)
    frames = []
    for index, snapshot in enumerate(field):
        shades = ((_resample_to_pixels(snapshot) / MAX_AMPLITUDE).clip(-1, 1) + 1) * (SHADE_COUNT - 1) / 2
        reached = arrivals <= index * interval
        front = reached & ~binary_erosion(reached, iterations=2, border_value=1)
        colors = np.where(front, len(palette) - 1, len(LINE_COLORS) + shades.round())
        frame = background.copy()
        frame[window][is_blank] = colors[is_blank]
        frames.append(Image.fromarray(frame))
        frames[-1].putpalette(palette.tobytes())
        draw = ImageDraw.Draw(frames[-1])
        draw.text((LEFT + ROCK_PIXELS, 4), f"{index * interval:.1f} µs", len(GREYS) - 1, font, "ra")

    movie, durations = io.BytesIO(), [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    still = frames[2 * len(frames) // 3]  # for viewers that cannot play the animation
    still.save(movie, "png", append_images=frames, default_image=True, duration=durations)
    return display.Image(movie.getvalue(), format="png")


def _resample_to_pixels(values: np.ndarray) -> np.ndarray:
    """Resample `values`, indexed (x, y), to image rows and columns."""
    image = Image.fromarray(values.T[::-1].astype(np.float32))
    return np.asarray(image.resize((ROCK_PIXELS, ROCK_PIXELS), Image.Resampling.BILINEAR))


def _render_background(cracks: ArrayLike, source: ArrayLike, palette: np.ndarray) -> np.ndarray:
    """Render the static parts as `palette` indices, leaving the rock white."""
    figure, ax = subplots(figsize=(WIDTH / DPI, HEIGHT / DPI), layout=None)
    box = np.array([LEFT, HEIGHT - TOP - ROCK_PIXELS, ROCK_PIXELS, ROCK_PIXELS]) / ([WIDTH, HEIGHT] * 2)
    ax.set_position(box)
    draw_specimen(ax, cracks, source)
    ax.patches[0].set(facecolor="white", clip_on=False)
    ax.set(xlim=(0, SIZE), ylim=(0, SIZE))
    ax.plot([], color=COLORS["black"], lw=1, label="crack")
    ax.plot([], color=FRONT_COLOR, lw=2, label="wavefront by\nray theory")
    ax.plot([], color=WAVE_COLORS[-1], lw=6, label="crest")
    ax.plot([], color=WAVE_COLORS[0], lw=6, label="trough")
    ax.legend(loc="center left", bbox_to_anchor=(1.04, 0.5), frameon=False)
    palette_image = Image.new("P", (1, 1))
    palette_image.putpalette(palette.tobytes())
    rendered = Image.open(io.BytesIO(render_png(figure))).convert("RGB")
    background = np.array(rendered.quantize(palette=palette_image, dither=Image.Dither.NONE))
    background[np.asarray(rendered).min(axis=2) > 235] = 0  # the palest shade of the wave is nearly white too
    return background
