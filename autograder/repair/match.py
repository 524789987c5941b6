"""Find which released cell each of the student's cells stands for: surest evidence first."""

import re
from collections import Counter

from autograder.repair import text
from autograder.repair.draft import Draft, Piece
from autograder.support import python_source

ALIKE = 0.6
NUMBERED_ID = re.compile(r"(cell-)?\d{0,4}")  # tools renumber these, so they prove nothing
CONTINUATION = re.compile(r"[)\]}]|(else|elif|except|finally)\b")


def match_labels(draft: Draft) -> None:
    by_name = {cell.name: slot for slot, cell in enumerate(draft.released) if cell.name}
    by_id = {c.id: slot for slot, c in enumerate(draft.released) if not NUMBERED_ID.fullmatch(c.id)}
    for piece in draft.pieces:
        piece.slot = by_name.get(piece.cell.name, by_id.get(piece.cell.id))
        piece.labelled = piece.slot is not None


def match_texts(draft: Draft) -> None:
    """A cell without labels is the released cell that alone has the same text."""
    if not (unlabelled := draft.own()):
        return
    texts = [text.squeeze(cell.source) for cell in draft.released]
    counts = Counter(texts)
    by_text = {source: slot for slot, source in enumerate(texts) if counts[source] == 1}
    for piece in unlabelled:
        if not text.lines(piece.source) <= text.STUB_LINES:
            piece.slot = by_text.get(text.squeeze(piece.source))


def join_split_code(draft: Draft) -> None:
    """Halves of one statement run only together."""
    joined = draft.pieces[:1]
    for piece in draft.pieces[1:]:
        first = joined[-1]
        same_cell = first.slot == piece.slot or None in (first.slot, piece.slot)
        if same_cell and first.cell.type == piece.cell.type == "code" and _continues(first, piece):
            first.source += "\n" + piece.source
            if first.slot is None:
                first.cell, first.slot, first.labelled = piece.cell, piece.slot, piece.labelled
            draft.notes.append("Code that was split over two cells was joined.")
        else:
            joined.append(piece)
    if len(joined) < len(draft.pieces):
        draft.pieces = joined
        match_texts(draft)


def _continues(first: Piece, second: Piece) -> bool:
    if len(first.source) + len(second.source) > python_source.LONGEST_ANALYSED:
        return False
    if not (start := "".join(python_source.code_lines(second.source)[:1])):
        return False
    indent = start[: len(start) - len(start.lstrip())]
    if not indent:
        return bool(CONTINUATION.match(start))
    above = first.source
    is_open = sum(map(above.count, "([{")) > sum(map(above.count, ")]}")) or above.count('"""') % 2
    # IPython accepts a whole cell that is indented, so the indent has to fit the cell above.
    fits = re.search(rf"^{indent}\S|:[ \t]*(#.*)?\s*\Z", above[-2000:], re.MULTILINE)
    return bool(is_open or fits)


def free_reused_cells(draft: Draft) -> None:
    """A copy of a given cell, kept for the student's own use, is the student's own."""
    draft.locate()
    for slot, claims in draft.claims().items():
        given = draft.released[slot]
        if len(claims) == 1 or given.is_answer:
            continue
        has_original = any(draft.is_intact(piece, slot) for piece in claims)
        for piece in claims:
            if draft.is_intact(piece, slot):
                # Repeating a cell further down, say to load the data afresh, is deliberate.
                repeats = not (piece.in_order or piece.is_beside(slot) or given.is_test)
                reused = repeats and given.type == "code" and any(p.in_order for p in claims)
            else:
                reused = has_original and not _is_part(piece, given.source)
                piece.spare = reused and draft.is_from_other_release(piece, slot)
            if reused:
                piece.slot = None


def match_similar(draft: Draft) -> None:
    """Between two known cells, find given cells that were edited or split."""
    draft.locate()
    if not (unknown := draft.own()):
        return
    claims = draft.claims()
    given = {slot for slot, cell in enumerate(draft.released) if not cell.is_answer}
    incomplete = given - {s for s in claims if any(draft.is_intact(p, s) for p in claims[s])}
    for piece in unknown:
        nearby = range(piece.after, piece.before + 1)
        slots = [s for s in nearby if s in incomplete and draft.released[s].type == piece.cell.type]
        if not slots or any(draft.defines(piece, s) for s in nearby if s in draft.wanted):
            continue
        scores = {slot: _similarity(draft, piece, slot, slot in claims) for slot in slots}
        best = max(scores, key=scores.__getitem__)
        if scores[best] >= ALIKE:
            piece.slot = best
            claims.setdefault(best, []).append(piece)
            if draft.is_intact(piece, best):
                incomplete.remove(best)
    draft.locate()


def _similarity(draft: Draft, piece: Piece, slot: int, claimed: bool) -> float:
    given = draft.released[slot]
    if _is_part(piece, given.source):
        return 1 + text.likeness(piece.source, given.source)
    if claimed or piece.cell.is_answer:
        return 0
    if given.is_locked and given.source.strip() not in piece.source:
        return text.likeness(piece.source, given.source)
    # Students fill such cells in, so what they added does not count against the match.
    words = text.words(given.source)
    return len(words & text.words(piece.source)) / (len(words) or 1)


def _is_part(piece: Piece, source: str) -> bool:
    if len(piece.source) > 2 * len(source):
        return False
    return set() < text.lines(piece.source) <= text.lines(source)
