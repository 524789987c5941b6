"""Runs tests here, where `utils` is, and reaches the student's code only over the wire."""

import ast
import builtins
import contextlib
import copy
import functools
import io
import random
import signal
import warnings
from collections.abc import Iterator
from traceback import walk_tb
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from autograder.cells import Cell, Notebook
from autograder.run.session import Session, Stopped
from autograder.run.wire import Message, as_exception
from autograder.score.rules import credit_in, split_last_value
from autograder.score.standin import Line, StandIn


class _Names(dict[str, Any]):
    """A test's globals: its own names, then Python's, the notebook's imports, the student's."""

    line: Line
    imports: dict[str, CodeType]

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        if name in self.imports:
            exec(self.imports[name], self)
        elif "value" in (reply := self.line.ask({"do": "get", "name": name})):
            self[name] = reply["value"]
        else:
            raise as_exception({"type": "NameError", "message": f"name {name!r} is not defined"})
        return dict.__getitem__(self, name)


class Referee:
    def __init__(self, session: Session, master: Notebook, seconds: float) -> None:
        self._session, self._seconds = session, seconds
        self._names = _Names(__name__="referee")
        self._names.imports = {
            name: statement
            for cell in master.cells
            if cell.type == "code" and cell.is_locked and not cell.is_test
            for name, statement in _imports(cell.source)
        }

    def run_test(self, test: Cell) -> Message:
        """A reply like the kernel's, with "feedback" from a test that offers some."""
        self._names.line = Line(self._session)
        random.seed(0)
        np.random.seed(0)
        with self._session.refereeing(), warnings.catch_warnings(action="ignore"):
            try:
                with (
                    _deadline(self._seconds),
                    contextlib.redirect_stdout(io.StringIO()),
                    contextlib.redirect_stderr(io.StringIO()) as complaints,
                ):
                    values = [eval(code, self._names) for code in _compiled(test.source)]
                    return {"credit": 0.0 if complaints.tell() else credit_in(values[-1])}
            except Stopped as stopped:
                self._session.abandon()  # it may be in the middle of a call
                return {"stopped": str(stopped)}
            except (Exception, SystemExit) as error:
                return _failure(error)
            finally:
                self._forget_variables()

    def _forget_variables(self) -> None:
        """The next test has to read the student's newest values. Imports and functions stay."""
        for name, value in list(self._names.items()):
            is_tool = callable(value) or isinstance(value, ModuleType) or name.startswith("__")
            if isinstance(value, StandIn) or not is_tool:
                del self._names[name]


def _failure(error: BaseException) -> Message:
    if isinstance(feedback := getattr(error, "feedback", None), dict):
        return {"error": feedback.get("error") or {}, "feedback": feedback}
    if hasattr(error, "described"):
        return {"error": error.described}
    lines = [n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<test>"]
    own = {"type": type(error).__name__, "message": str(error)}
    return {"error": own, "test line": lines[-1] if lines else 0}


@functools.cache
def _compiled(source: str) -> list[CodeType]:
    parts = split_last_value(ast.parse(source, "<test>"), source)
    return [compile(part, "<test>", mode) for part, mode in parts]


@functools.cache
def _imports(source: str) -> list[tuple[str, CodeType]]:
    lines = [line for line in source.splitlines() if not line.startswith(("%", "!"))]
    found = []
    with contextlib.suppress(SyntaxError):
        for statement in ast.parse("\n".join(lines)).body:
            for alias in (
                statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else []
            ):
                alone = copy.copy(statement)
                alone.names = [alias]  # type: ignore[attr-defined]
                code = compile(ast.Module([alone], []), "<imports>", "exec")
                found.append((alias.asname or alias.name.partition(".")[0], code))
    return found


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """A test can be kept busy by what the student returned, as in `while f(x) > 0`."""
    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return

    def stop(*_: Any) -> None:
        raise Stopped(f"Testing it took more than {seconds:g} seconds.")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
