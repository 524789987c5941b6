"""Stops a loop that never ends, by counting its work: the same on every machine."""

import ast
import contextlib
import functools
import linecache
import math
import re
import sys
import time
from collections.abc import Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from . import values
from .own_code import OwnCode, blocks, statement_at

STRIDE = 420  # rounds between two looks at the variables; most short cycles divide it
FIRST_SAMPLE = 64  # from this round on, two are counted line by line each time the rounds double
# What one loop may take, in lines of Python. The first is about half a second's worth.
LINES, LINES_WITH_ARRAYS = 6_000_000, 600_000
LINES_PER_CALL = 500  # for each call that the reference makes
LINES_PER_UNIT = 1000  # of a number in the input or the code, which may count steps
LINES_PER_PAIR = 10  # of items in the input: enough for any sort
LEAST_PER_ROUND = 10
MAY_BE_ENDLESS = re.compile(r"\bwhile\b|\b(count|cycle)\(|for \w+ in (\w+):(?s:.*)\b\2 ?(\.|\+=)")
SLOW = "slow"


class Endless(BaseException):
    """Passes through an answer's own `except Exception`."""


class LoopGuard:
    def __init__(self, work: int, seconds: float = math.inf) -> None:
        """`work` is the most calls that the reference makes for one input."""
        self.deadline = time.process_time() + seconds
        self.lines = _LineCounter()
        self._work, self._constant = work, 0
        self._loops: list[tuple[bool, set[str]]] = []
        self.begin(())

    def begin(self, arguments: Any) -> None:
        self._arguments, self.is_tripped = arguments, False
        vars(self).pop("further_lines", None)

    @functools.cached_property
    def further_lines(self) -> float:
        items, units = _size(self._arguments)
        units += min(self._constant, 1e12)
        return LINES_PER_CALL * self._work + LINES_PER_UNIT * units + LINES_PER_PAIR * items**2

    @contextlib.contextmanager
    def watching(self, function: Any) -> Iterator[None]:
        """The function, and those of the same notebook that it calls."""
        with contextlib.ExitStack() as stack:
            for each in reached_from(function):
                cell = "".join(linecache.getlines(each.__code__.co_filename))
                if MAY_BE_ENDLESS.search(cell) and (code := OwnCode.of(each)):
                    self._add_counters(code)
                    stack.enter_context(code.swapped_in(__loop__=self._enter))
            yield

    def _add_counters(self, code: OwnCode) -> None:
        numbers = [
            node.value for node in code.nodes(ast.Constant) if type(node.value) in (int, float)
        ]
        powers = [10 ** min(n, 9) for n in numbers if n > 0 and code.nodes(ast.Pow)]
        self._constant = max([self._constant, *numbers, *powers])
        may_escape = bool(code.nodes(ast.Try, ast.Nonlocal))
        for _, _, block in blocks(code.tree):
            for place, node in enumerate(block):
                is_while = isinstance(node, ast.While)
                if not isinstance(node, ast.While | ast.For) or _is_bounded(node):
                    continue
                number = len(self._loops)
                decided_by = _never_set(node) if is_while and not may_escape else set()
                self._loops.append((is_while, decided_by))
                node.body.insert(0, statement_at(f"__round_{number}__()", node))
                around: Any = statement_at(
                    f"with __loop__({number}) as __round_{number}__: 0", node
                )
                block[place], around.body = around, [node]

    def _enter(self, number: int) -> "_Loop":
        return _Loop(self, *self._loops[number])


class _Loop:
    """One run of one loop."""

    def __init__(self, guard: LoopGuard, is_while: bool, decided_by: set[str]) -> None:
        self._guard, self._is_while, self._decided_by = guard, is_while, decided_by
        self._rounds, self._next_sample, self._next_look = 0, FIRST_SAMPLE, FIRST_SAMPLE
        self._most_rounds = math.inf
        self._counts: list[int] = []  # of lines, as each round of a sample begins
        self._states: list[str] = []

    def __enter__(self) -> Any:
        return self._round

    def __exit__(self, *_: Any) -> None:
        if self._counts:
            self._guard.lines.stop()

    def _round(self) -> None:
        self._rounds += 1
        if self._guard.is_tripped:
            raise Endless
        if self._rounds < self._next_look:
            return
        frame, rounds = sys._getframe(1), self._rounds
        if rounds >= self._next_sample:
            self._sample(frame)
        self._next_look = min(self._next_sample, rounds + STRIDE - rounds % STRIDE)
        is_slow = time.process_time() > self._guard.deadline
        if is_slow or rounds > self._most_rounds or (not rounds % STRIDE and self._is_stuck(frame)):
            self._guard.is_tripped = True
            raise Endless(SLOW if is_slow else "")

    def _sample(self, frame: FrameType) -> None:
        """The cheaper of two rounds stands for all, since one may be a rare and costly one."""
        lines = self._guard.lines
        if not self._counts:
            lines.start(frame)
        self._counts.append(lines.count)
        if len(self._counts) == 3:
            (first, second, third), self._counts = self._counts, []
            lines.stop()
            has_arrays = any(hasattr(type(value), "ndim") for value in frame.f_locals.values())
            allowed = (LINES_WITH_ARRAYS if has_arrays else LINES) + self._guard.further_lines
            self._most_rounds = allowed / max(min(second - first, third - second), LEAST_PER_ROUND)
            self._next_sample *= 2

    def _is_stuck(self, frame: FrameType) -> bool:
        states = self._states
        if self._is_while and len(states) < 6:
            states.append(_state(frame))
        kinds = {type(frame.f_locals.get(name)) for name in self._decided_by}
        is_unchanged = len(states) >= 3 and bool(states[-1]) and len(set(states[-3:])) == 1
        return is_unchanged or (bool(kinds) and kinds <= {int, float, bool})


class _LineCounter:
    """Counts the lines that run, in libraries too, while any loop asks for it."""

    def __init__(self) -> None:
        self.count = 0
        self._before: list[tuple[FrameType, Any, Any]] = []

    def start(self, frame: FrameType) -> None:
        self._before.append((frame, frame.f_trace, sys.gettrace()))
        frame.f_trace = self._trace
        sys.settrace(self._trace)

    def stop(self) -> None:
        frame, its_tracer, tracer = self._before.pop()
        frame.f_trace = its_tracer
        sys.settrace(tracer)

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is globals():
            return None
        if event == "line":
            self.count += 1
        return self._trace


def _is_bounded(loop: ast.While | ast.For) -> bool:
    return isinstance(loop, ast.For) and ast.unparse(loop.iter).startswith("range(")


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
        for name in _names_in(each.__code__):
            other = each.__globals__.get(name)
            if type(other) is FunctionType and other.__globals__ is each.__globals__:
                found += [] if other in found else [other]
    return found


def _names_in(code: CodeType) -> list[str]:
    inner = [_names_in(constant) for constant in code.co_consts if type(constant) is CodeType]
    return [*code.co_names, *(name for names in inner for name in names)]


def _size(value: Any) -> tuple[float, float]:
    """How many items it holds, and the sum of the numbers in it outside arrays."""
    if isinstance(value, list | tuple):
        parts = list(map(_size, value))
        return sum(items for items, _ in parts), sum(units for _, units in parts)
    if isinstance(value, int | float | np.integer):
        return 1, min(abs(int(value)), 10**12) if abs(value) < math.inf else 0  # type: ignore[operator]
    return getattr(value, "size", None) or (len(value) if hasattr(value, "__len__") else 1), 0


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
