"""A changed copy of an answer may loop for ever, so it gets a fixed number of rounds."""

import ast
import sys
from typing import Any

import numpy as np

from ..checks import FunctionCheck
from ..loops import Endless
from ..own_code import OwnCode, statement_at

# A function with one of these acts on the world, and is not run with changes.
HAS_EFFECTS = {"open", "os", "shutil", "subprocess", "Path", "plt", "input", "display", "exec"}
LARGEST = 2_000_000  # items in one variable


class Budget:
    """Adds its counter to the tree. Swap that in with `names`."""

    def __init__(self, code: OwnCode, rounds: int) -> None:
        self._rounds, self._left, self.spent = rounds, rounds, 0
        self.names = {"__spend__": self._spend}
        for node in [code.tree, *code.nodes(ast.For, ast.While)]:
            node.body.insert(0, statement_at("__spend__()", node))

    def renew(self) -> None:
        self._left = self._rounds

    def _spend(self) -> None:
        self._left, self.spent = self._left - 1, self.spent + 1
        if self._left < 0 or any(map(_is_exploding, sys._getframe(1).f_locals.values())):
            raise Endless


def _is_exploding(value: Any) -> bool:
    """It doubles in each round, or is a list that holds itself, which NumPy never gets through."""
    kind = type(value)
    if kind is list:
        return len(value) > LARGEST or _is_bottomless(value)
    if kind is int:
        return bool(value.bit_length() > 10_000)
    if kind is np.ndarray:
        return bool(value.size > LARGEST)
    return kind in (str, tuple) and len(value) > LARGEST


def _is_bottomless(items: list[Any]) -> bool:
    """Looks where lists grow: at their ends."""
    level = [items]
    for _ in range(12):
        inner = {id(i): i for each in level for i in each[:2] + each[-2:] if type(i) is list}
        if not (level := list(inner.values())):
            return id(items) in map(id, items[:100])
    return True


def rounds_for(check: FunctionCheck) -> int:
    """Enough for plain loops on one input."""
    return 600 + 5 * max(check.work)


def changeable(function: object) -> OwnCode | None:
    code = OwnCode.of(function)
    if code and HAS_EFFECTS.isdisjoint(node.id for node in code.nodes(ast.Name)):
        return code
    return None
