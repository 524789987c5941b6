"""Calls a function on a task's inputs and writes down what it did, without judging it."""

import contextlib
import copy
import dis
import io
import itertools
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, FrameType
from typing import Any

from course.checking.compare import plain, same

Function = Callable[..., Any]


class _TooManyCalls(BaseException):
    """Passes through an answer's own `except Exception`."""


def observe(
    function: Function,
    cases: Sequence[Sequence[Any]],
    forbidden: Sequence[str] = (),
    probe: str = "",
    helpers: dict[str, Function] | None = None,
    most_calls: int = 0,
) -> dict[str, Any]:
    """`helpers` stand in for the student's earlier answers while the function runs.

    With `most_calls`, raises TimeoutError once one case has made more calls than that.
    """
    home = getattr(function, "__globals__", {})
    call = pkgutil.resolve_name(probe) if probe else lambda function, *args: function(*args)
    outcomes, changed, libraries = [], set(), set[str]()
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(action="ignore"),
        _replaced(home, helpers or {}),
    ):
        for case in cases:
            arguments = copy.deepcopy(case)
            try:
                # Watching every call is slow, so one case is enough.
                with _watching(forbidden if case is cases[-1] else (), libraries, most_calls):
                    outcomes.append({"value": plain(call(function, *arguments))})
            except _TooManyCalls:
                raise TimeoutError from None
            except (Exception, SystemExit) as error:
                outcomes.append({"error": _locate(error, home)})
            pairs = enumerate(zip(map(plain, arguments), map(plain, case), strict=True))
            changed |= {i for i, (now, was) in pairs if now != was and not same(now, was)}
    return {
        "outcomes": outcomes,
        "printed": bool(printed.tell()),
        "changed": sorted(changed),
        "libraries": sorted(libraries),
        "unused": _unused_parameters(function),
    }


def _locate(error: BaseException, home: dict[str, Any]) -> dict[str, Any]:
    """The error, placed at the last line of the student's own code that it passed through."""
    place = {"type": type(error).__name__, "message": str(error)[:500], "file": "", "line": 0}
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is home:
            place |= {"file": frame.f_code.co_filename, "line": line}
    return place


def _unused_parameters(function: Function) -> list[int]:
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType):
        return []
    read = set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return [i for i, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read]


@contextlib.contextmanager
def _replaced(home: dict[str, Any], helpers: dict[str, Function]) -> Iterator[None]:
    theirs = {name: home[name] for name in helpers if name in home}
    home.update(helpers)
    try:
        yield
    finally:
        for name in helpers:
            home.pop(name, None)
        home.update(theirs)


@contextlib.contextmanager
def _watching(forbidden: Sequence[str], used: set[str], most_calls: int) -> Iterator[None]:
    """Notes calls into a forbidden package ("sklearn") or function ("numpy.polyfit")."""

    calls = itertools.count(1)

    def notice(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            if next(calls) == most_calls:
                raise _TooManyCalls
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            used.update({package, f"{package}.{frame.f_code.co_name}"}.intersection(forbidden))

    before = sys.getprofile()
    sys.setprofile(notice if forbidden or most_calls else before)
    try:
        yield
    finally:
        sys.setprofile(before)
