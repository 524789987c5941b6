"""Calls a function on a task's inputs and writes down what it did, without judging it."""

import contextlib
import copy
import dis
import io
import itertools
import pkgutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from .compare import Rules, plain, same
from .errors import Raised, raised
from .records import Record
from .values import Opaque

Function = Callable[..., Any]
_FORWARD = eval("lambda *args, **kwargs: target(*args, **kwargs)").__code__


@dataclass(frozen=True)
class Attempt(Record):
    """One call: its plain result, or its error."""

    value: Any = None
    error: Raised | None = None


@dataclass(frozen=True)
class Observation(Record):
    attempts: list[Attempt]
    printed: bool
    changed: list[int]  # the positions of the arguments that it altered
    libraries: list[str]  # the forbidden ones that it called
    unused: list[int]  # the positions of the parameters that it never reads


class _TooManyCalls(BaseException):
    """Passes through an answer's own `except Exception`."""


def observe(
    function: Function,
    cases: Sequence[Sequence[Any]],
    forbidden: Sequence[str] = (),
    probe: str = "",
    helpers: dict[str, Function] | None = None,
    most_calls: int = 0,
) -> Observation:
    """`helpers` stand in for the student's earlier answers while the function runs.

    With `most_calls`, raises TimeoutError once one case has made more calls than that.
    """
    home = getattr(function, "__globals__", {})
    call = pkgutil.resolve_name(probe) if probe else lambda function, *args: function(*args)
    earlier = {
        name: home[name] for name in helpers or {} if home.get(name, function) is not function
    }
    attempts, changed, libraries = [], set(), set[str]()
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(action="ignore"),
        _replaced(home, helpers or {}),
        _redirected(earlier, home),
        _without_pauses(home),
    ):
        for case in cases:
            arguments = copy.deepcopy(case)
            try:
                # Watching every call is slow, so one case is enough.
                with _watching(forbidden if case is cases[-1] else (), libraries, most_calls):
                    result = call(function, *arguments)
                    if isinstance(result, Iterator):  # a generator does its work only now
                        result = plain(result)
                attempts.append(Attempt(plain(result)))
            except _TooManyCalls:
                raise TimeoutError from None
            except (Exception, SystemExit) as error:
                attempts.append(Attempt(error=raised(error, lambda f: f.f_globals is home)))
            changed |= {i for i, was in enumerate(case) if _differs(arguments[i], was)}
    return Observation(
        attempts=attempts,
        printed=bool(printed.tell()),
        changed=sorted(changed),
        libraries=sorted(libraries),
        unused=_unused_parameters(function),
    )


def _differs(now: Any, was: Any) -> bool:
    if now is was:
        return False
    if type(was) is np.ndarray and now.shape == was.shape and now.tobytes() == was.tobytes():
        return False
    before = plain(was)
    return not (isinstance(before, Opaque) or same(plain(now), before, Rules(ordered=True)))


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
def _redirected(functions: dict[str, Any], home: dict[str, Any]) -> Iterator[None]:
    """Makes each call what its name now stands for: it may be a default argument, or an alias."""
    codes = {
        function: (function.__code__, name)
        for name, function in functions.items()
        if type(function) is FunctionType
        if function.__globals__ is home and not function.__closure__
    }
    for function, (_, name) in codes.items():
        function.__code__ = _FORWARD.replace(co_names=(name,))
    try:
        yield
    finally:
        for function, (code, _) in codes.items():
            function.__code__ = code


@contextlib.contextmanager
def _without_pauses(home: dict[str, Any]) -> Iterator[None]:
    """Nobody watches an answer's animation here, and it runs for every input."""
    imported = [name for name, value in home.items() if value is time.sleep]
    skip = {"sleep": lambda seconds: None}
    with _replaced(vars(time), skip), _replaced(home, dict.fromkeys(imported, skip["sleep"])):
        yield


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
