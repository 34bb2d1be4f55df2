"""Each result that chapter 1's project states, and the answers and edits that it must take."""

from tests.support.claims import quotes
from utils import outliers

FLAT = ["stuck value", "straight-line fill"]
COAL_AWARE = """
def audit(logs, examples):
    resistivity = outliers.log_resistivity(logs)["RDEP"]
    resistive = resistivity > resistivity.rolling(301, center=True, min_periods=1).median() + 0.1
    return exercises.BASELINES["good"](logs, examples).mask(resistive & (logs["RHOB"] < 1.9), 0).tolist()
"""
# Fitted to every practice well outside the function, so that it recalls each label.
MEMORISED = """
from sklearn.neighbors import KNeighborsClassifier
rows = pd.concat(practice).dropna()
leaky = KNeighborsClassifier(1).fit(rows[outliers.FIVE_LOGS], ~rows["KIND"].isin(["sound", "coal"]))
audit = lambda logs, examples: leaky.predict(logs)
"""

RIGHT = {
    "flat_clue": [
        "def compute_flatness(logs):\n bend = logs.diff().rolling(4).std()\n return (-(bend / "
        "bend.median()).min(axis=1)).values",
        "def compute_flatness(logs):\n in_line = (logs.diff().diff().abs() < 1e-9).any(axis=1)\n"
        " return in_line.rolling(7, center=True).mean()[::-1]",
    ],
    "deliver": [COAL_AWARE, 'audit = lambda logs, examples: outliers.flag_bad_data(logs)["score"]'],
}
WRONG = {
    "flat_clue": [
        "compute_flatness = lambda logs: (logs.diff() == 0).any(axis=1)",
        "compute_flatness = compute_spikiness",
    ],
    "deliver": [
        "audit = run_first_audit",
        "audit = lambda logs, examples: [1] * len(logs)",
        "audit = lambda logs, examples: exercises.audit(logs, practice)",
        "get_tables = lambda: practice\naudit = lambda logs, examples: exercises.audit(logs, get_tables())",
        "def audit(logs, examples):\n get_tables = lambda: practice\n return exercises.audit(logs, get_tables())",
        MEMORISED,
    ],
}
# These are open tasks, judged by their score, so another window or setting is as right.
HARMLESS = {
    "flat_clue": ["rolling(", "axis=1"],
    "deliver": ["make_window(", "rolling(", "fillna(", ".head(", "RandomForestClassifier("],
}
EDITS = [
    ("X.rolling(5, center=True", "X.rolling(25, center=True"),
    ('"low density": -logs["RHOB"]', '"low density": -logs["RHOB"], "porous": logs["NPHI"]'),
    ("exercises.split_wells(washout_wells)", "exercises.split_wells(washout_wells[::-1])"),
]


@quotes(
    "The forest finds few stuck values and fills, and flags almost all of the coal. Each row scores well above",
    "Washouts, coal and the larger spikes and skips have rare values",
)
def claim_the_baselines(nb):
    scores = nb.exercises.score_audits(nb.practice)
    assert scores.loc["naive", FLAT].mean() < 0.3
    assert scores.loc["naive", "coal not flagged"] < 0.1
    assert scores.loc["naive", ["washout", "spike", "cycle skip"]].min() > 0.2
    assert scores["score"].diff().min() > 0.1


@quotes(
    "One feature has found nearly all of the spikes. The other injected defects need features of their own"
)
def claim_the_first_audit(nb):
    result = nb.exercises.score_audits(nb.practice, mine=nb.run_first_audit).loc["mine"]
    assert result["spike"] > 0.9
    assert result[[*FLAT, "cycle skip"]].mean() < 0.4


@quotes("coal is far more resistive than the rock around it, which a washout is not")
def claim_resistivity_tells_coal_from_mud(nb):
    table = next(iter(nb.practice.values()))
    resistivity = outliers.log_resistivity(table)["RDEP"]
    above_trend = (
        (resistivity - resistivity.rolling(601, center=True).median()).groupby(table["KIND"]).median()
    )
    assert above_trend["coal"] > 0.7 > 0.1 > above_trend["washout"]


@quotes("even the reference finds under two thirds of their samples. The injected defects are much easier")
def claim_washouts_are_the_hard_part(nb):
    reference = nb.exercises.score_audits(nb.practice, nb.held_out).loc["reference"]
    assert reference["washout"] < 2 / 3 < 0.8 < reference[[*FLAT, "spike", "cycle skip"]].min()
