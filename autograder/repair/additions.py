"""The prose that a student wrote outside the written answers, wherever it is."""

import functools
import hashlib
import keyword
import re

from autograder.model.cells import Cell
from autograder.repair import text
from autograder.support import python_source

# Two words in a row, which Python has only in a comment or a string; or a script without spaces.
PHRASE = re.compile(r"(?<!\w)(?=([^\W\d_]+) +([^\W\d_]+)(?!\w))|([\u0e00-\u0eff\u3040-\u9fff]{4})")
SIGNATURE = re.compile(r"(?m)^(NAME|COLLABORATORS) *=.{0,100}$")  # in nbgrader's usual header
COMMENT = re.compile(r"#(?! *(?:BEGIN |END )?SOLUTION)([^\n#\w]{0,20}\w[^\n#]{0,200})")
WORD_IN_TEXT = re.compile(r"""[#"'][^\n#"']{0,200}?[^\W_]""")


def find_additions(handed_in: list[Cell], released: list[Cell], rebuilt: list[Cell]) -> list[Cell]:
    """Read from the file itself, so that no repair can have lost any."""
    sources = tuple(cell.source for cell in released)
    whole, known, phrases = _index(sources)
    changed = [c for c in handed_in if c.source not in whole and not _is_as_handed_out(c)]
    answers = [cell for cell in rebuilt if cell.is_answer]
    written = {line for cell in answers if cell.is_graded for line in text.lines(cell.source)}
    code = {line for cell in answers if cell.type == "code" for line in text.lines(cell.source)}
    found = []
    for cell in changed:
        lines = text.lines(cell.source)
        if lines <= written | text.STUB_LINES or text.squeeze(cell.source) in whole:
            continue
        new = "\n".join(r for r in cell.source.split("\n") if r.strip() and r.strip() not in known)
        new = SIGNATURE.sub("", new).strip()
        if cell.type != "code":
            is_edit = new and 2 * len(lines & known) >= len(lines)
            found.append(
                Cell(cell.type, new if is_edit else cell.source, attachments=cell.attachments)
            )
        elif _phrases(new) - phrases or (
            new and not lines - known <= code and _has_text(cell, new)
        ):
            found.append(Cell("code", cell.source))
    return found


@functools.lru_cache(maxsize=16)
def _index(sources: tuple[str, ...]) -> tuple[set[str], set[str], set[tuple[str, ...]]]:
    everything = "\n".join(sources)
    return {*sources, *map(text.squeeze, sources)}, text.lines(everything), _phrases(everything)


def _phrases(source: str) -> set[tuple[str, ...]]:
    found = PHRASE.findall(source[: 50 * python_source.LONGEST_ANALYSED].casefold())
    comments = {(comment.strip(),) for comment in COMMENT.findall(source)}
    return comments | {words for words in found if not any(map(keyword.iskeyword, words))}


def _has_text(cell: Cell, new: str) -> bool:
    """In a cell of their own, even one word may be an answer."""
    is_one_word = bool(re.fullmatch(r"(\w+ *= *)?[\w.%]+", new.strip()))
    return is_one_word or bool(WORD_IN_TEXT.search(new)) or not python_source.parse(cell.source)


def _is_as_handed_out(cell: Cell) -> bool:
    """A read-only cell of an earlier release still fits the checksum that nbgrader gave it."""
    is_test = bool(cell.nbgrader.get("grade"))
    described = f"{cell.source}{cell.type}{is_test}FalseTrue{cell.name}"
    described += str(cell.points) if is_test else ""
    checksum = hashlib.md5(described.encode(), usedforsecurity=False).hexdigest()
    return checksum == cell.nbgrader.get("checksum")
