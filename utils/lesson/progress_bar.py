"""Show the progress of a slow cell or widget."""

import contextvars
import html
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from IPython import get_ipython
from IPython.core.displaypub import DisplayPublisher

# Takes a label and the fraction of the work that is done.
type Reporter = Callable[[str, float], None]

PROGRESS_DELAY_SECONDS, UPDATE_INTERVAL_SECONDS = 2.0, 0.5
PROGRESS_METADATA = {"workbook": "progress"}
reporter = contextvars.ContextVar[Reporter]("reporter")  # set while a widget redraws


def get_reporter() -> Reporter:
    """Return the reporter of the widget that is redrawing, or else that of the running cell."""
    return reporter.get(progress_bar.report)


def progress[T](items: Iterable[T], label: str = "Working") -> Iterator[T]:
    """Iterate over `items`, with a progress bar in the running cell or widget.

    Parameters
    ----------
    items : iterable
        A finite iterable.
    label : str
        The text beside the bar.

    Yields
    ------
    object
        Each of `items`.

    Examples
    --------
    >>> [2 * number for number in progress(range(3), "Doubling")]
    [0, 2, 4]
    """
    items, report = list(items), get_reporter()
    for index, item in enumerate(items):
        report(label, index / len(items))
        yield item
    report("Working", 1.0)


class ProgressBar:
    """A bar and the elapsed time, shown under a cell from `PROGRESS_DELAY_SECONDS` until it finishes."""

    def __init__(self) -> None:
        self._finished = threading.Event()
        self._thread: threading.Thread | None = None
        self.report("Working", 1.0)

    def report(self, label: str, fraction: float) -> None:
        """Set the label and the fraction done. A `fraction` of 1 makes the bar indeterminate."""
        self._label, self._fraction = label, fraction

    def start(self) -> None:
        self.stop()
        if (shell := get_ipython()) is None or not hasattr(shell, "kernel"):
            return  # a terminal cannot display it
        self._finished.clear()
        self.report("Working", 1.0)
        # The context tells the kernel which cell the output belongs to.
        context = contextvars.copy_context()
        self._thread = threading.Thread(
            target=self._publish, args=[shell.display_pub], daemon=True, context=context
        )
        self._thread.start()

    def stop(self) -> None:
        self._finished.set()
        if self._thread:
            self._thread.join()

    def _publish(self, publisher: DisplayPublisher) -> None:
        start_time, is_visible = time.monotonic(), False
        options = {"metadata": PROGRESS_METADATA, "transient": {"display_id": f"progress-{time.time_ns()}"}}
        while not self._finished.wait(UPDATE_INTERVAL_SECONDS if is_visible else PROGRESS_DELAY_SECONDS):
            value = f' value="{self._fraction:.3f}"' if self._fraction < 1 else ""
            line = f"<progress{value}></progress> {html.escape(self._label)}… {time.monotonic() - start_time:.0f} s"
            publisher.publish({"text/html": line}, update=is_visible, **options)
            is_visible = True
        if is_visible:
            publisher.publish({"text/html": ""}, update=True, **options)


progress_bar = ProgressBar()
