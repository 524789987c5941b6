"""A student's error, told so that it does not carry a hidden test or input to their feedback.

Once a hidden test has called student code, a message may hold such a secret. From then on it is
shown without its numbers, and without quoted text that the student cannot know.
"""

import builtins
import re

from autograder.kit.student.checking.errors import Raised
from autograder.model.cells import Cell
from autograder.model.results import OwnError
from autograder.run.endings import NO_KEYBOARD
from autograder.support import python_source

_QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)(?:\1|$)""")
_NUMBERS = re.compile(r"(?<![\w.])-?\d[\w.+-]*(?:[,\s]+-?\d[\w.+-]*)*")
_PYTHONS_OWN = re.compile(
    r"int|float|str|list|tuple|dict|set|bool|NoneType|function|ellipsis|method|range|generator"
    r"|builtin_function_or_method|numpy(\.\w{3,8})?|DataFrame|Series|\W{1,3}"
)
GUARDS = {
    "Network is down|name resolution|service not known": "Grading allows no network or sockets.",
    "Permission denied|Invalid cross-device link": "Grading allows only the notebook's own folder.",
    "Operation not permitted": "Grading allows no reach into other processes or the system.",
    "File too large": "Grading limits the size of a file.",
}
LIBRARY_ERRORS = {"AxisError", "LinAlgError", "NotFittedError", "URLError"}
IN_OTHER_WORDS = {
    "StdinNotImplementedError": NO_KEYBOARD,
    "KeptAsking": NO_KEYBOARD,
    "SystemExit": "It called exit().",
    "MemoryError": "It ran out of memory.",
    "NotImplementedError": "It still raises NotImplementedError.",
}


def cell_file(position: int) -> str:
    return f"<cell {position}>"


def own_error(error: Raised, cells: list[Cell], hidden: str | None) -> OwnError:
    """`hidden` is the text of the tests, once one of them has met the student's code."""
    kind, message = error.type, error.message[:500]
    if hidden is not None:
        public = "\n".join(cell.source for cell in cells)
        is_known = hasattr(builtins, kind) or kind in IN_OTHER_WORDS or kind in LIBRARY_ERRORS
        kind = kind if is_known or f"class {kind}" in public else "Error"
        message = _without_secrets(message, _line_of(error, cells), public, hidden)
    text = IN_OTHER_WORDS.get(kind) or f"{kind[:80]}: {message[:500]}".removesuffix(": ")
    if guard := guard_in(error):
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
    return is_builtin or error.type == "UsageError" or bool(guard_in(error))


def guard_in(error: Raised) -> str:
    return next((told for sign, told in GUARDS.items() if re.search(sign, error.message[:500])), "")


def _without_secrets(message: str, line: str, public: str, hidden: str) -> str:
    if message in public:
        return message
    if re.search(r"\b(raise|assert)\b", line):  # their own wording can carry anything
        return ""

    def unless_known(quoted: re.Match[str]) -> str:
        is_known = (
            re.search(rf"(?<!\w){re.escape(quoted[2])}(?!\w)", public) and not quoted[2].isdigit()
        )
        return quoted[0] if is_known or _PYTHONS_OWN.fullmatch(quoted[2]) else "…"

    message = _NUMBERS.sub("…", _QUOTED.sub(unless_known, message.partition("\n")[0]))
    texts = " ".join(quoted[2] for quoted in _QUOTED.finditer(hidden))
    secret = set(re.findall(r"\w{4,}", texts)) - set(re.findall(r"\w+", public))
    return re.sub(r"\w+", lambda word: "…" if word[0] in secret else word[0], message)


def _line_of(error: Raised, cells: list[Cell]) -> str:
    for position, cell in enumerate(cells):
        if error.file == cell_file(position):
            return _at(
                "", cell.source, error.line + python_source.blank_lines_above(cell.source)
            ).code
    return ""


def _at(text: str, source: str, line: int) -> OwnError:
    lines = source.split("\n")
    return OwnError(text, line, lines[line - 1][:300]) if 0 < line <= len(lines) else OwnError(text)
