"""The mistakes that the task's author foresaw. Like outputs on a few examples are not enough."""

import ast
import zlib

from ..checks import RecordedMistake
from ..compare import same
from ..judge import Verdict
from ..observe import Attempt
from ..values import Opaque
from ..wording import canonical, kind
from .inquiry import Inquiry, named

AGREEMENT = 0.9  # two ways of making one mistake may still break ties differently
SYMBOLS = {ast.BitXor: "^", ast.FloorDiv: "//", ast.MatMult: "@", ast.Eq: "==", ast.Pow: "**"}


def catalogued(inquiry: Inquiry) -> Verdict | None:
    check, attempts = inquiry.check, inquiry.seen.attempts
    theirs = None
    for mistake in check.mistakes:
        if not all(map(lambda a, b: _alike(a, b, inquiry), attempts, mistake.attempts)):  # noqa: C417
            continue
        theirs = theirs or sketch(attempts[check.examples :])
        agreeing = sum(a == b for a, b in zip(theirs, mistake.sketch, strict=False))
        if agreeing >= AGREEMENT * len(theirs) and _fits_the_code(mistake, inquiry):
            return named(mistake.name, mistake.hint)
    return None


def sketch(attempts: list[Attempt]) -> str:
    """A letter for each outcome, which tells nothing of it but whether another is the same."""
    texts = (error_text(a) if a.error else canonical(a.value) for a in attempts)
    return "".join(chr(40 + zlib.crc32(ascii(text).encode()) % 80) for text in texts)


def error_text(attempt: Attempt) -> str:
    return f"{attempt.error.type}: {attempt.error.message[:100]}" if attempt.error else ""


def words_in(tree: ast.AST) -> set[str]:
    """The functions and the rarer operators that a piece of code uses."""
    words = set()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.Call(ast.Name(name)):
                words.add(name)
            case _ if type(node) in SYMBOLS:
                words.add(SYMBOLS[type(node)])
    return words


def _alike(attempt: Attempt, known: Attempt, inquiry: Inquiry) -> bool:
    if attempt.error or known.error:
        return error_text(attempt) == error_text(known)
    if kind(attempt.value) != kind(known.value):
        return False
    return isinstance(known.value, Opaque) or same(attempt.value, known.value, inquiry.check.rules)


def _fits_the_code(mistake: RecordedMistake, inquiry: Inquiry) -> bool:
    return not mistake.signs or bool(
        inquiry.code and words_in(inquiry.code.tree) & {*mistake.signs}
    )
