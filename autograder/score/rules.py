"""What a test's last line is worth."""

import ast
import math
from typing import Any

import numpy as np

from autograder.cells import Cell
from autograder.errors import CannotGrade


def split_last_value(tree: ast.Module, source: str) -> list[tuple[Any, str]]:
    """The parts to compile, with their modes. Running the last gives what a notebook shows."""
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        return [(tree, "exec")]
    rest = source.encode().splitlines()[(last.end_lineno or 1) - 1][last.end_col_offset :]
    if rest.lstrip().startswith(b";"):
        return [(tree, "exec")]
    return [(ast.Module(tree.body[:-1], []), "exec"), (ast.Expression(last.value), "eval")]


def credit_in(value: Any) -> float | None:
    """The partial credit that a last line gives; None for full marks."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return None if value else 0.0
    try:
        return float(repr(value))  # as nbgrader reads the cell's output
    except ValueError:
        return None


def points_for(test: Cell, credit: Any) -> float:
    """For a test that raised nothing."""
    if not isinstance(credit, float) or credit < 0:  # nbgrader ignores a negative number too
        return test.points
    if credit > test.points and not math.isclose(credit, test.points):
        raise CannotGrade(
            f"The last line of the test {test.name} gives more partial credit than the test's "
            f"{test.points:g} points."
        )
    return 0.0 if math.isnan(credit) else min(credit, test.points)
