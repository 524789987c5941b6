"""Stops a loop that never ends, by counting its rounds: the same on every machine."""

import ast
import contextlib
import linecache
import math
import re
import sys
import time
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from . import values
from .own_code import OwnCode, blocks, statement_at

STRIDE = 420  # rounds between two looks at the variables; most short cycles divide it
FEWEST_ROUNDS = 200_000  # that any loop may take
ROUNDS_PER_UNIT = 100  # for each item of the input, or each unit of a whole number in it
MAY_BE_ENDLESS = re.compile(r"\bwhile\b|\b(count|cycle)\(|for \w+ in (\w+):(?s:.*)\b\2 ?(\.|\+=)")
SLOW = "slow"


class Endless(BaseException):
    """Passes through an answer's own `except Exception`."""


class LoopGuard:
    def __init__(self, seconds: float = math.inf) -> None:
        self._deadline = time.process_time() + seconds
        self._constant = 0
        self._decided_by: dict[int, set[str]] = {}
        self.begin(())

    def begin(self, arguments: Any) -> None:
        self._arguments, self._most, self._tripped = arguments, 0, False
        self._rounds: dict[int, int] = {}
        self._states: dict[int, list[str]] = {}

    @contextlib.contextmanager
    def watching(self, function: Any) -> Iterator[None]:
        """The function, and those of the same notebook that it calls."""
        with contextlib.ExitStack() as stack:
            for each in reached_from(function):
                is_at_risk = MAY_BE_ENDLESS.search(
                    "".join(linecache.getlines(each.__code__.co_filename))
                )
                if is_at_risk and (code := OwnCode.of(each)):
                    self._add_counters(code)
                    stack.enter_context(
                        code.swapped_in(__loop__=self._enter, __next_round__=self._round)
                    )
            yield

    def _add_counters(self, code: OwnCode) -> None:
        numbers = [
            node.value for node in code.nodes(ast.Constant) if type(node.value) in (int, float)
        ]
        powers = [10 ** min(n, 9) for n in numbers if n > 0 and code.nodes(ast.Pow)]
        self._constant = max([self._constant, *numbers, *powers])
        for _, _, block in blocks(code.tree):
            counted = []
            for node in block:
                is_bounded = isinstance(node, ast.For) and ast.unparse(node.iter).startswith(
                    "range("
                )
                if isinstance(node, ast.While | ast.For) and not is_bounded:
                    counted.append(statement_at(f"__loop__({id(node)})", node))
                    is_while = isinstance(node, ast.While)
                    if is_while and not code.nodes(ast.Try, ast.Nonlocal):
                        self._decided_by[id(node)] = _never_set(node)
                    call = f"__next_round__({id(node)}, {is_while})"
                    node.body.insert(0, statement_at(call, node))
                counted.append(node)
            block[:] = counted

    def _enter(self, loop: int) -> None:
        self._rounds[loop], self._states[loop] = 0, []

    def _round(self, loop: int, is_while: bool) -> None:
        rounds = self._rounds[loop] = self._rounds.get(loop, 0) + 1
        if self._tripped:
            raise Endless
        if rounds % STRIDE:
            return
        if time.process_time() > self._deadline:
            self._tripped = True
            raise Endless(SLOW)
        self._most = self._most or FEWEST_ROUNDS + int(
            ROUNDS_PER_UNIT * min(_size(self._arguments) + self._constant, 1e12)
        )
        states, frame = self._states.setdefault(loop, []), sys._getframe(1)
        if is_while and len(states) < 6:
            states.append(_state(frame))
        is_stuck = len(states) >= 3 and states[-1] and len(set(states[-3:])) == 1
        kinds = {type(frame.f_locals.get(name)) for name in self._decided_by.get(loop, ())}
        if is_stuck or (kinds and kinds <= {int, float, bool}) or rounds > self._most:
            self._tripped = True
            raise Endless


def _never_set(loop: Any) -> set[str]:
    """The names in its condition, if nothing else can end the loop, and it sets none of them."""
    inside = list(ast.walk(loop))
    names = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    stored = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    can_leave = any(isinstance(n, ast.Break | ast.Return | ast.Raise | ast.Yield) for n in inside)
    return set() if can_leave or names & stored else names


def reached_from(function: Any) -> list[FunctionType]:
    found = [function] if type(function) is FunctionType else []
    for each in found:
        for name in each.__code__.co_names:
            other = each.__globals__.get(name)
            if type(other) is FunctionType and other.__globals__ is each.__globals__:
                found += [] if other in found else [other]
    return found


def _size(value: Any) -> float:
    if isinstance(value, list | tuple):
        return len(value) + sum(map(_size, value))
    if isinstance(value, int | float | np.integer):
        return min(abs(int(value)), 10**12) if abs(value) < math.inf else 0  # type: ignore[operator]
    return getattr(value, "size", None) or (len(value) if hasattr(value, "__len__") else 1)


def _state(frame: Any) -> str:
    """All that the loop can see, or nothing where that cannot be told."""
    used = {n: frame.f_globals[n] for n in frame.f_code.co_names if n in frame.f_globals}
    if {"random", "time", "next"} & set(frame.f_code.co_names):
        return ""
    try:
        data = [v for v in [*frame.f_locals.values(), *used.values()] if not _is_tool(v)]
        return values.dumps(data)
    except (TypeError, ValueError, RecursionError):
        return ""


def _is_tool(value: Any) -> bool:
    return callable(value) or type(value) is type(sys)
