"""The value of a test's last line, which may be its verdict."""

import ast
from typing import Any

import numpy as np

from autograder.model.replies import OTHER, LastValue


def split_last_value(tree: ast.Module, source: str) -> list[tuple[Any, str]]:
    """The parts to compile, with their modes. Running the last gives what a notebook shows."""
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        return [(tree, "exec")]
    rest = source.encode().splitlines()[(last.end_lineno or 1) - 1][last.end_col_offset :]
    if rest.lstrip().startswith(b";"):
        return [(tree, "exec")]
    return [(ast.Module(tree.body[:-1], []), "exec"), (ast.Expression(last.value), "eval")]


def last_value(value: Any) -> LastValue:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    try:
        return float(repr(value))  # as nbgrader reads the cell's output
    except ValueError:
        return OTHER
