"""The model answer and the marking notes in a source notebook's cell."""

import re

from autograder.model.cells import Cell
from autograder.model.marks import Item, unsigned

_NOTES = re.compile(r"marking notes?[*_.: ]*|=== BEGIN MARK SCHEME ===", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)])\s+")
_AMOUNT = r"[(\[*]*([-−+]?(?:\d+(?:[.,]\d+)?|[.,]\d+))\s*(?:points?|pts?|marks?)\b[)\]*]*"
_ITEM = re.compile(rf"{_AMOUNT}(?:\s*[:–—-][*\s]*|\s+for\s+|(?<=[)\]])\s+)(.+)", re.IGNORECASE)
_SENTENCE_END = re.compile(rf"(?<=[.;])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z\"(]|{_AMOUNT})")


def model_answer(source: Cell) -> str:
    start = _NOTES.search(source.source)
    return source.source[: start.start()].rstrip("#*_ \n") if start else source.source


def items_in(source: Cell) -> tuple[list[Item], str]:
    """The items that the notes list, and the cell's text without those that have a line."""
    if not (start := _NOTES.search(source.source)):
        return [], source.source
    items, kept = [], []
    # A line that is indented and has no bullet continues the one above.
    for line in re.split(r"\n(?! +[^-*+\d\s])", source.source[start.end() :]):
        text = " ".join(line.lstrip("# ").split())
        parts = [_BULLET.sub("", text)] if _BULLET.match(text) else _sentences(text)
        found = [match for part in parts if (match := _ITEM.fullmatch(part))]
        items += [_item(*match.groups()) for match in found]
        if not found or len(found) < len(parts):
            kept.append(line)
    rest, before = "\n".join(kept).strip("\n"), source.source[: start.end()]
    text = f"{before}\n{rest}" if rest.strip() else model_answer(source)
    return list({item.id: item for item in items}.values()), text if items else source.source


def _sentences(text: str) -> list[str]:
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    return [text[a:b].strip() for a, b in zip(ends, ends[1:], strict=False)]


def _item(amount: str, text: str) -> Item:
    points = float(amount.replace(",", ".").replace("−", "-"))
    return Item(unsigned(text, points), text, points)
