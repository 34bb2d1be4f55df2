"""Checks that run inside a lesson's kernel, after its last cell. Each yields a description of every problem."""

import ast
import traceback
import warnings
from types import SimpleNamespace

from IPython.utils.capture import capture_output

from tests.support import claims, notebooks
from tests.support.mutants import generate_mutants
from tests.support.sweep import list_explorers, sweep
from utils.lesson.cells import find_assigned_names
from utils.lesson.session import tracker


def check_lesson(notebook_path, claims_path, is_real):
    """Run every check. The mutants are slow, and run on the simulated wells alone."""
    notebook, specification = notebooks.read(notebook_path), claims.load(claims_path)
    yield from check_widgets()
    for cell in filter(notebooks.is_exercise, notebooks.get_code_cells(notebook)):
        yield from check_exercise(cell.source, specification, include_wrong=not is_real)
    yield from check_claims(notebook, specification, is_real)


def check_exercise(source, specification, include_wrong):
    """An exercise reports its stub as not attempted, passes the right answers, and refuses the wrong ones."""
    call = ast.parse(source).body[-1].value
    exercise, name = eval(ast.unparse(call.func.value), tracker.namespace), call.func.value.attr
    stub = source.rpartition(ast.get_source_segment(source, call))[0]

    def check_answer(answer):
        scope = dict(tracker.namespace)
        with capture_output():
            exec(stub, scope)
            exec(answer, scope)
            return eval(ast.unparse(call), scope), scope

    if "Not attempted" not in (message := check_answer("")[0].message):
        yield f"{name} says of its stub: {message}"
    before = tracker.take_snapshot(tracker.defining_cells)
    result, scope = check_answer(exercise.answer)
    mutated = {
        name for name, fingerprint in tracker.take_snapshot(before).items() if fingerprint != before[name]
    }
    assigned = find_assigned_names(f"{stub}\n{exercise.answer}") & before.keys()
    if changed := mutated | {name for name in assigned if scope[name] is not tracker.namespace[name]}:
        yield f"{name}, solved, changes the lesson's variables {sorted(changed)}"
    if not result.passed:
        yield f"{name} refuses its solution: {result.message}"
    alternatives = specification.get("RIGHT", {}).get(name, [])
    if len(alternatives) < 2:
        yield f"{name} needs two answers in RIGHT"
    for answer in alternatives:
        if not (result := check_answer(answer)[0]).passed:
            yield f"{name} refuses:\n{answer}\nsaying: {result.message}"
    if not include_wrong:
        return
    harmless = specification.get("HARMLESS", {}).get(name, [])
    mutants = [
        code for line, code in generate_mutants(exercise.answer) if not any(text in line for text in harmless)
    ]
    for answer in mutants + specification.get("WRONG", {}).get(name, []):
        try:
            with warnings.catch_warnings(action="ignore"):
                result = check_answer(answer)[0]
        except Exception as error:
            if answer not in mutants:  # a mutant may crash, but a listed answer must reach the check
                yield f"{name} never checks:\n{answer}\nwhich raises {error!r}"
            continue
        if result.passed:
            yield f"{name} passes:\n{answer}"
        elif "NameError" in result.message and answer not in mutants:
            yield f"{name} refuses for an undefined name, and not on its merits:\n{answer}"


def check_claims(notebook, specification, is_real):
    for name, claim in claims.select_claims(specification).items():
        if is_real or not claims.needs_real_wells(claim, notebook):
            try:
                claim(SimpleNamespace(**tracker.namespace))
            except Exception:
                yield f"{name}: {traceback.format_exc(limit=-2)}"


def check_widgets():
    for explorer in list_explorers():
        explorer.check_inputs({})
        if explorer.message.value:
            yield f"{explorer.draw.__name__} is faded after Run All: {explorer.message.value}"
        else:
            yield from (
                f"{move.widget}({move.setting}): {move.problem}" for move in sweep(explorer) if move.problem
            )
