import pytest
from sklearn.linear_model import LinearRegression

from utils.exercises import start_here


@pytest.mark.parametrize(
    ("answer", "message"),
    [(" Coal", "Correct"), ("shale", "larger standard deviation"), (4, "name of one rock")],
)
def test_naming_the_rock(answer, message):
    assert message in start_here.name_the_rock.check(answer).message


def test_adding_a_feature_recognises_the_common_errors(simulated_field):
    training, other = (well.logs for well in simulated_field.training[:2])

    def fit_model(features, rows=training):
        return LinearRegression().fit(rows[features], rows["RHOB"])

    for model, message in [
        (fit_model(["GR", "DTC"]), "Correct"),
        (LinearRegression, "parentheses"),
        (LinearRegression(), "`fit`"),
        (fit_model(["DTC"]), "features should be"),
        (fit_model(["DTC", "GR", "RHOB"]), "data leakage"),
        (fit_model(["DTC", "GR"], other), "samples alone"),
    ]:
        assert message in start_here.add_a_feature.check(model, training).message
