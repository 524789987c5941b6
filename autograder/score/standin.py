"""The student's objects as a test sees them: data is copied, and calls cross the wire."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.run.session import Session
from autograder.run.wire import Message, as_exception


class StandIn:
    """One of the student's objects. It is equal only to itself."""

    def __init__(self, line: "Line", number: int) -> None:
        self._line, self._number = line, number

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._line.call(self, args, kwargs, echo=True)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.apply_at_home(getattr, name)

    def __bool__(self) -> bool:
        return self.apply_at_home(bool) is True

    def apply_at_home(self, function: Callable[..., Any], *args: Any) -> Any:
        """function(the real object, *args), in the student's process, which must be able to
        import `function`. Functions among `args` stay here, and are called back."""
        name = f"{function.__module__}:{function.__qualname__}"
        return self._line.call(name, (self, *args), {}, echo=False)


class Line:
    """The calls of one test."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._callbacks: list[Any] = []

    def ask(self, request: Message) -> Message:
        reply = self._session.exchange(request, self._refer, self._resolve)
        while "call back" in reply:
            try:
                callback = self._callbacks[reply["call back"]]
                answer = {"value": callback(*reply["args"], **reply["kwargs"])}
            except Exception as error:  # goes back without its traceback, which has our code
                answer = {"error": {"type": type(error).__name__, "message": str(error)}}
            reply = self._session.exchange(answer, self._refer, self._resolve)
        if "error" in reply:
            raise as_exception(reply["error"])
        return reply

    def call(self, function: Any, args: tuple[Any, ...], kwargs: Message, echo: bool) -> Any:
        request = {"function": function, "args": list(args), "kwargs": kwargs, "echo": echo}
        try:
            reply = self.ask({"do": "call", **request})
        finally:
            self._callbacks.clear()
        for ours, theirs in zip(args, reply["args"], strict=False):
            _copy_changes(theirs, ours)
        return reply["value"]

    def _refer(self, value: Any) -> Any:
        if isinstance(value, StandIn):
            return "student", value._number
        if not callable(value):
            raise TypeError(f"the referee cannot hand a {type(value).__name__} to student code")
        self._callbacks.append(value)
        return "referee", len(self._callbacks) - 1

    def _resolve(self, number: Any) -> StandIn:
        return StandIn(self, int(number))


def _copy_changes(theirs: Any, ours: Any) -> None:
    """A test sees what a function did to its arguments, as it would in one process."""
    if type(theirs) is not type(ours):
        return
    if isinstance(ours, list):
        ours[:] = theirs
    elif isinstance(ours, dict | set):
        ours.clear()
        ours.update(theirs)
    elif isinstance(ours, np.ndarray) and ours.flags.writeable and ours.shape == theirs.shape:
        ours[...] = theirs
