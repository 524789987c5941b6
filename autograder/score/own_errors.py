"""A student's error, told so that it cannot carry a hidden test or input to their feedback.

Once a hidden test has called student code, anything that code says may be such a secret. From
then on we show their own line from our copy, the error's built-in type, and its message only if
it is one of Python's stock phrases.
"""

import builtins
import re

from autograder.kit.student.checking.errors import Raised
from autograder.model.cells import Cell
from autograder.model.results import OwnError
from autograder.run.endings import NO_KEYBOARD
from autograder.support import python_source

_TYPE = "'(?:int|float|str|list|tuple|dict|set|bool|NoneType|function|ellipsis|numpy\\.\\w{5,7})'"
STOCK_PHRASES = re.compile(
    "|".join(
        [
            r"name '(?P<name>\w+)' is not defined",
            r"No module named '(?P<module>[\w.]+)'",
            r"cannot access local variable '(?P<local>\w+)'",
            rf"(?:{_TYPE} object|module 'numpy') has no attribute '(?P<attribute>\w+)'",
            rf"{_TYPE} object is not (?:callable|subscriptable|iterable)",
            rf"{_TYPE} object cannot be interpreted as an integer",
            rf"unsupported operand type\(s\) for \W{{1,3}}(?:or pow\(\))?: {_TYPE} and {_TYPE}",
            r"(?:list|tuple|string) index out of range",
            r"(?:float )?division by zero",
            r"maximum recursion depth exceeded",
            r"operands could not be broadcast together",
            r"too many indices for array",
            r"(?:too many|not enough) values to unpack",
            r"The truth value of an array with more than one element is ambiguous",
            r"only integer scalar arrays can be converted to a scalar index",
            r"(?:index|axis) -?\d+ is out of bounds",
        ]
    )
)
GUARDS = {
    "Network is down|name resolution|service not known": "Grading allows no network or sockets.",
    "Permission denied|Invalid cross-device link": "Grading allows only the notebook's own folder.",
    "Operation not permitted": "Grading allows no reach into other processes or the system.",
    "File too large": "Grading limits the size of a file.",
}
IN_OTHER_WORDS = {
    "StdinNotImplementedError": NO_KEYBOARD,
    "KeptAsking": NO_KEYBOARD,
    "SystemExit": "It called exit().",
    "MemoryError": "It ran out of memory.",
    "NotImplementedError": "It still raises NotImplementedError.",
}


def cell_file(position: int) -> str:
    return f"<cell {position}>"


def own_error(error: Raised, cells: list[Cell], secrets_seen: bool) -> OwnError:
    kind, message = error.type, error.message
    if secrets_seen:
        known = isinstance(getattr(builtins, kind, None), type) or kind in IN_OTHER_WORDS
        kind, message = kind if known else "Error", _stock_phrase(message, cells)
    text = IN_OTHER_WORDS.get(kind) or f"{kind[:80]}: {message[:500]}".removesuffix(": ")
    if guard := _guard(error):
        text = f"{text}. {guard}"
    for position, cell in enumerate(cells):
        if error.file == cell_file(position) and not cell.is_locked:
            return _at(text, cell.source, error.line + python_source.blank_lines_above(cell.source))
    return OwnError(text)


def syntax_error(source: str) -> OwnError | None:
    """Found here, from the text alone, so it can always be shown in full."""
    error = python_source.syntax_error(source)
    return _at(f"{type(error).__name__}: {error.msg}", source, error.lineno or 0) if error else None


def is_about_the_machine(error: Raised) -> bool:
    kind = getattr(builtins, error.type, None)
    is_builtin = isinstance(kind, type) and issubclass(kind, ImportError | OSError)
    return is_builtin or bool(_guard(error))


def _guard(error: Raised) -> str:
    return next((told for sign, told in GUARDS.items() if re.search(sign, error.message[:500])), "")


def _stock_phrase(message: str, cells: list[Cell]) -> str:
    if not (phrase := STOCK_PHRASES.match(message)):
        return ""
    names = [name for name in phrase.groups() if name]
    if not all(any(name in cell.source for cell in cells) for name in names):
        return ""
    return re.sub(r" -?\d+ ", " ", phrase[0])


def _at(text: str, source: str, line: int) -> OwnError:
    lines = source.split("\n")
    return OwnError(text, line, lines[line - 1][:300]) if 0 < line <= len(lines) else OwnError(text)
