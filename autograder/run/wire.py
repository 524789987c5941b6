"""Messages between a student's process and the referee, one to a line."""

import builtins
from collections.abc import Callable
from typing import IO, Any

from autograder.kit.student.checking import values
from autograder.kit.student.checking.errors import Raised
from autograder.kit.student.checking.records import Record, parse
from autograder.model.limits import MB

LONGEST_MESSAGE = 128 * MB


class Closed(Exception):
    """The other side has gone."""


class Garbled(Exception):
    """The other side sent something that is no message."""


def send(stream: IO[bytes], message: Record, refer: Callable[[Any], Any]) -> None:
    line = values.dumps(message, refer).encode() + b"\n"
    if len(line) > LONGEST_MESSAGE:
        raise ValueError(f"the values of one test take more than {LONGEST_MESSAGE // MB} MB")
    try:
        stream.write(line)
        stream.flush()
    except OSError as error:
        raise Closed from error


def receive(stream: IO[bytes], kind: Any, resolve: Callable[[Any], Any]) -> Any:
    try:
        line = stream.readline(LONGEST_MESSAGE)
    except OSError as error:
        raise Closed from error
    if not line.endswith(b"\n") and len(line) < LONGEST_MESSAGE:
        raise Closed
    try:
        return parse(kind, values.loads(line, resolve))
    except Exception as error:  # whatever NumPy or pandas raise for parts that do not fit
        raise Garbled from error


def as_exception(raised: Raised) -> Exception:
    """The other side's error under its built-in type, so that it can be expected and caught."""
    kind: Any = getattr(builtins, raised.type, None)
    if not (isinstance(kind, type) and issubclass(kind, Exception)) or "Group" in kind.__name__:
        kind = RuntimeError
    error = kind.__new__(kind)
    error.args, error.raised = (raised.message,), raised
    return error
