"""The check of a task that has no scaffolding and no points, and many right answers."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

from .failed_cells import error_in_cell_of
from .message import Message

done: set[str] = set()  # the names of the answers that have passed


class NotYet(Exception):
    """The message says what is wrong with the answer."""


def optional_check(name: str) -> Callable[[Callable[[Any], str]], Callable[[], None]]:
    """For a function that takes what the notebook calls `name`, and praises it or raises NotYet."""

    def decorate(judge: Callable[[Any], str]) -> Callable[[], None]:
        @functools.wraps(judge)
        def check() -> None:
            if os.environ.get("NBGRADER_EXECUTION") != "autograde":
                message = _examine(name, judge, sys._getframe(1).f_globals)
                (done.add if message.usable else done.discard)(name)
                message.show()

        return check

    return decorate


def _examine(name: str, judge: Callable[[Any], str], names: dict[str, Any]) -> Message:
    if stopped_by := error_in_cell_of(name, names):
        return Message("wrong", f"The cell that sets `{name}` stopped.", stopped_by)
    if name not in names:
        return Message("todo", f"If you feel like it, make `{name}` in the cell above.")
    try:
        return Message("right", judge(names[name]))
    except NotYet as fault:
        return Message("wrong", str(fault))
    except Exception as error:  # a check must not stop Run All, whatever it is given
        return Message(
            "wrong", f"`{name}` stopped when we tried it.", f"{type(error).__name__}: {error}"
        )
