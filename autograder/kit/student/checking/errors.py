"""An error, as data."""

import contextlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType

from .records import Record

LONGEST_CELL = 50_000  # characters that are read of one


@dataclass(frozen=True)
class Raised(Record):
    """An error, and the last line of the code of interest that it passed through."""

    type: str
    message: str = ""
    file: str = ""
    line: int = 0
    inside: str = ""  # the function of another cell in which it arose


def raised(error: BaseException, is_of_interest: Callable[[FrameType], bool]) -> Raised:
    message, file, line = "", "", 0
    with contextlib.suppress(Exception):
        message = str(error)[:500]
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_of_interest(frame):
            file, line = frame.f_code.co_filename, number
    return Raised(type=type(error).__name__, message=message, file=file, line=line)
