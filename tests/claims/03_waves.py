"""Claims, accepted and rejected answers, and edits for 03_waves."""

import numpy as np
import pytest

from tests.support.claims import quotes
from utils import fractures

FAR = fractures.WALLS["right"]

RIGHT = {
    "long_waves": [
        "import math\ncompute_effective_velocity = lambda L, A, v: round(v / math.sqrt(1 + "
        "3.1416 * sum(x * x for x in L) / 4 / A))",
        "def compute_effective_velocity(L, A, v):\n    return v * (1 + np.pi * len(L) * "
        "np.mean((L / 2) ** 2) / A) ** -0.5",
    ],
    "far_wall": [
        "far_model = make_energy_model(1).fit(recorded[:, 9:19, :], y)",
        "far_model = make_energy_model().fit(augmented[:, list(range(9, 19))], y)",
        "far_model = make_pipeline(FunctionTransformer(lambda X: X[:, 9:19]), make_energy_model()).fit(recorded, y)",
    ],
    "any_noise": [
        "parts = zip(np.array_split(waves, 6), np.geomspace(0.002, 0.02, 6))\n"
        "noise_model = make_energy_model().fit(np.vstack([add_noise(*part) for part in parts]), y)",
        "noise_model = make_energy_model(windows=1).fit(recorded, y)",
    ],
    "any_stiffness": [
        *(
            f"X = np.vstack([augmented, fractures.add_errors(stiff_waves, seed={seed})])\n"
            "mixed_model = make_energy_model().fit(X, np.r_[y, y_stiff])"
            for seed in (2, 7, 11)
        ),
        "mixed_model = make_energy_model(4).fit(fractures.add_errors(np.r_[stiff_waves, waves]), np.r_[y_stiff, y])",
        "mixed_model = fractures.make_wave_classifier()\n"
        "mixed_model.fit(np.vstack([augmented[:320], fractures.add_errors(stiff_waves)]), [*y[:320], *y_stiff])",
    ],
}
WRONG = {
    "long_waves": [
        "compute_effective_velocity = lambda L, A, v: v / np.sqrt(1 + np.pi * np.sum(L**2) / A)",
        "compute_effective_velocity = lambda L, A, v: 4356",
    ],
    "far_wall": [
        "far_model = make_energy_model()",
        "far_model = models['Trained with noise only']",
        "far_model = make_energy_model().fit(recorded[:, :10], y)",
        "far_model = make_energy_model().fit(recorded[:, 9:18], y)",
        "far_model = make_energy_model().fit(recorded_valid[:, 9:19], y_valid)",
        "far_model = 0.7",
    ],
    "any_noise": ["noise_model = models['Trained with all four errors']"],
    "any_stiffness": [
        "mixed_model = models['Trained with all four errors']",
        "mixed_model = make_energy_model().fit(np.vstack([augmented, stiff_waves]), np.r_[y, y_stiff])",
        "mixed_model = make_energy_model().fit(*map(np.concatenate, zip(*validation_sets.values())))",
    ],
}
HARMLESS = {"any_noise": ["levels = ["]}
EDITS = [
    ('"orientation8", 120', '"orientation4", 20'),
    ("direction=45, kappa=50", "direction=90, kappa=5, count=30"),
    ("SVC(C=3)", "SVC(C=1)"),
]


def compute_energy(traces):
    return np.sum(traces.astype(float) ** 2)


@quotes("The wave may not cross more than 0.71 of a spacing in one step", "Set step to 0.08")
def claim_the_suggested_step_is_unstable_and_the_ten_lines_are_the_solver(nb):
    assert nb.speed * nb.step / nb.spacing < 0.5**0.5 < nb.speed * 0.08 / nb.spacing
    compiled = fractures.wavefield([[50.25, 64.9, 50.25, 94.9]], interval=21, duration=42)[1]
    assert np.corrcoef(compiled.ravel(), nb.now.ravel())[0, 1] > 0.95


@quotes("The low frequency.", "As the cracks close, the direct pulse returns", "its pulse at the green mark")
def claim_low_frequencies_and_closed_cracks_pass(nb):
    def measure_energy(**settings):
        cracked, whole = (
            fractures.waveforms(specimens, **settings)[0, FAR] for specimens in ([nb.cracks], nb.uncracked)
        )
        return compute_energy(cracked), compute_energy(cracked) / compute_energy(whole)

    assert (np.array(measure_energy(frequency=100)) > measure_energy(frequency=1000)).all()
    assert np.diff([measure_energy(stiffness=k)[1] for k in (0, 10, 30, np.inf)]).min() > 0
    welded = fractures.waveforms([nb.cracks], stiffness=np.inf)[0]
    marks = fractures.first_arrivals([nb.cracks])[0] + 2.4
    for trace, mark in zip(welded, marks, strict=True):
        assert np.abs(trace[np.abs(fractures.TIMES - mark) < 1.5]).max() > 0.5 * np.abs(trace).max()


@quotes("At 19 GPa/mm it passes half the energy at 500 kHz")
def claim_half_of_the_energy_is_transmitted(nb):
    def compute_power(stiffness):  # at 500 kHz, directly behind a crack that spans the specimen
        settings = {"receivers": [(90, 75)], "stiffness": stiffness}
        trace = fractures.waveforms([[[75.25, -5, 75.25, 155]]], **settings)[0, 0]
        return abs(np.sum(trace * (fractures.TIMES < 30) * np.exp(-1j * np.pi * fractures.TIMES))) ** 2

    assert compute_power(19) / compute_power(np.inf) == pytest.approx(0.5, abs=0.04)


@quotes(
    "The chapter's figure is the best case",
    "reported about 0.65 on waves",
    "the linear SVM keeps about 0.55",
    "predicts one class for almost everything",
)
def claim_picker_noise_and_model_explain_the_chapters_score(nb):
    linear, rbf = nb.by_condition.to_numpy().T
    assert linear[[0, 2, 3]] == pytest.approx([0.7, 0.55, 0.55], abs=0.04)
    assert linear[0] == nb.by_condition.max(axis=None)
    assert max(linear[1], *rbf[1:]) < 0.2
    assert np.bincount(nb.ray_model.predict(nb.conditions["fixed threshold, 1% noise (above)"])).max() > 380


@quotes(
    "Rays are right only for the shortest wave",
    "less than a tenth of the true delay",
    "comes within a fifth of it",
)
def claim_long_waves(nb):
    rays, theory = nb.predicted.values()
    assert (np.abs(np.array(nb.peak_delays) - rays) < 0.2).tolist() == [False] * 5 + [True]
    assert rays < nb.peak_delays[0] / 10
    assert theory == pytest.approx(nb.peak_delays[0], rel=0.2)
    assert min(nb.peak_delays[2:5]) > 1.8 * theory


@quotes("Real cracks differ in length")
def claim_the_figures_in_the_first_solution(nb):
    x0, y0, x1, y1 = fractures.CrackNetwork().draw(200).T
    density = (np.hypot(x1 - x0, y1 - y0) ** 2 / 4).sum() / 200 / 150**2
    assert f"about {density:.2f}" in nb.exercises.long_waves.explanation
    assert (
        f"about {round(4500 / np.sqrt(1 + np.pi * density), -2):,.0f} m/s"
        in nb.exercises.long_waves.explanation
    )


@quotes("Select its ten receivers")
def claim_a_missing_receiver_is_named(nb):
    model = nb.make_energy_model().fit(nb.recorded[:, 9:18], nb.y)
    assert (
        "Expected 10 receivers, got 9"
        in nb.exercises.far_wall.check(model, nb.recorded_valid, nb.y_valid).message
    )


@quotes("the largest amplitude in intact rock, 0.12")
def claim_the_scale_of_noise(nb):
    assert np.abs(nb.intact_waves).max() == pytest.approx(0.12, abs=0.001)


@quotes(
    "Even with almost no noise the threshold misses faint first arrivals",
    "At 2% the noise itself crosses it",
    "at every level it puts more picks within 2 µs of the ray time",
    "At 1%, about a third of its picks are more than 2 µs off",
)
def claim_pickers(nb):
    for noise in (1e-5, 1e-4, 0.001, 0.005, 0.01, 0.02, 0.05):
        traces = nb.add_noise(nb.waves_valid[2:42], noise)
        threshold, aic = (
            np.mean(np.abs(nb.pick(picker, traces, noise) - nb.rays_valid[2:42]) > 2)
            for picker in (nb.pick_by_threshold, nb.pick_by_aic)
        )
        assert aic < threshold > 0.3
        assert noise != 0.01 or aic == pytest.approx(1 / 3, abs=0.04)
        assert noise != 0.02 or np.mean(nb.pick_by_threshold(traces) < 17) > 0.5
    assert np.median(nb.ray_delays) < 1


@quotes(
    "scores nearly 0.9 on ray times is close to chance on picks",
    "training on picks works. And there the threshold beats the more accurate picker",
)
def claim_the_ray_model_fails(nb):
    assert nb.ray_model.score(nb.rays_valid, nb.y_valid) == pytest.approx(0.875, abs=0.025)
    (threshold, on_threshold), (aic, on_aic) = (row.values() for row in nb.scores.values())
    assert max(threshold, aic) < 0.2
    assert on_threshold > on_aic > 0.65


@quotes("the picked delays are over ten times the rays'", "the threshold is never reached")
def claim_picks_are_late(nb):
    across = nb.y_valid == 4
    assert np.median(nb.picked_delays[across, FAR]) > 10 * np.median(nb.ray_delays[across, FAR])
    assert np.mean(np.abs(nb.recorded_valid).max(axis=-1) < 0.006) > 0.05


@quotes(
    "With one window or with eight, the SVM scores over 0.95", "Strong and weak windows differ a thousandfold"
)
def claim_energy(nb):
    assert min(nb.score_energy_model(1), nb.score_energy_model(8)) > 0.95
    assert np.exp(np.median(np.ptp(nb.compute_log_energy(nb.recorded_valid, 8), axis=1))) > 700


@quotes("Suppose that only the far wall can be reached")
def claim_the_far_wall_does_much_worse_and_most_so_for_steep_cracks(nb):
    is_correct = (
        nb.make_energy_model().fit(nb.recorded[:, FAR], nb.y).predict(nb.recorded_valid[:, FAR]) == nb.y_valid
    )
    assert is_correct.mean() < nb.score_energy_model(8) - 0.1
    assert is_correct[np.isin(nb.y_valid, (3, 4, 5))].mean() < is_correct.mean() - 0.05


@quotes(
    "augmentation recovers most of the accuracy that the errors cost",
    "At 2%, and even at 0.2%, both models fall to chance",
)
def claim_augmentation(nb):
    def score_models(**errors):
        traces = fractures.add_errors(nb.waves_valid, seed=4, **errors)
        return [model.score(traces, nb.y_valid) for model in nb.models.values()]

    plain, augmented = score_models()
    assert augmented - plain > (nb.score_energy_model(8) - plain) / 2 > 0
    assert max(*score_models(noise=0.02), *score_models(noise=0.002)) < 0.2
    assert all(
        0.3 < score_models(**more)[1] < augmented
        for more in ({"velocity": 0.15}, {"clock": 2}, {"gain": 0.9})
    )


@quotes("On partly closed cracks the augmented model loses most of its accuracy")
def claim_stiffness(nb):
    on_open, on_closed = (
        nb.models["Trained with all four errors"].score(*kind) for kind in nb.validation_sets.values()
    )
    assert on_closed < on_open / 2


@quotes("Our best model scores over 0.95 with all four errors", "does better there than travel times did")
def claim_the_best_model(nb):
    assert nb.final.iloc[-1] == nb.final.max() > 0.95 > nb.ray_model.score(nb.rays_valid, nb.y_valid)
