"""Mutate one constant, comparison or sign in a worked solution."""

import ast
import copy

OPPOSITES = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Eq: ast.NotEq, ast.Add: ast.Sub, ast.USub: ast.UAdd}
OPPOSITES |= {after: before for before, after in OPPOSITES.items()}
SEEDS = ("random_state", "seed")


def generate_mutants(source):
    """Yield the original line and the source of each mutant of `source`."""
    tree, lines = ast.parse(source), source.splitlines()
    seeds = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg in SEEDS}
    for index, node in enumerate(ast.walk(tree)):
        if id(node) not in seeds and _mutate(copy.copy(node)):
            mutant = copy.deepcopy(tree)
            _mutate(list(ast.walk(mutant))[index])
            yield lines[node.lineno - 1], ast.unparse(mutant)


def _mutate(node):
    match node:
        case ast.Constant(bool(value)):
            node.value = not value
        case ast.Constant(int(value)):
            node.value = value + max(1, value // 2)
        case ast.Constant(float(value)):
            node.value = 0.9 * value or 0.1
        case ast.Compare(ops=[first, *others]) if type(first) in OPPOSITES:
            node.ops = [OPPOSITES[type(first)](), *others]
        case ast.BinOp(op=sign) | ast.UnaryOp(op=sign) | ast.AugAssign(op=sign) if type(sign) in OPPOSITES:
            node.op = OPPOSITES[type(sign)]()
        case _:
            return False
    return True
