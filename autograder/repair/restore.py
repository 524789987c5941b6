"""Cells that the instructor gave: the released version counts, and what was added is kept."""

from dataclasses import replace

from autograder.repair import text
from autograder.repair.draft import Draft, Piece
from autograder.support import python_source


def set_aside_foreign_cells(draft: Draft) -> None:
    """Locked cells of an earlier release or of other homework are not the student's work."""
    for piece in draft.own():
        piece.spare |= piece.cell.is_locked and not piece.labelled


def restore_given_cells(draft: Draft) -> None:
    claims = draft.claims()
    missing = []
    for slot, cell in enumerate(draft.released):
        if cell.is_answer:
            continue
        if slot not in claims:
            missing += [slot] if cell.source.strip() or cell.is_graded else []
            continue
        if len(claims[slot]) > 1:
            draft.note("The cell {} was duplicated or split; it is used once, whole.", slot)
        elif not claims[slot][0].in_order:
            draft.note("The cell {} was moved back to its place.", slot)
        for piece in claims[slot]:
            if not draft.is_intact(piece, slot):
                _keep_additions(draft, piece, slot)
    if len(missing) > 3:
        draft.notes.append(f"{len(missing)} given cells were added from the current release.")
    else:
        for slot in missing:
            draft.note("The cell {} was added from the current release.", slot)


def _keep_additions(draft: Draft, piece: Piece, slot: int) -> None:
    given = draft.released[slot]
    outdated = draft.is_from_other_release(piece, slot)
    if given.is_locked and not outdated:
        draft.note("The cell {} differed from the current release, whose version is used.", slot)
    if text.lines(piece.source) <= text.lines(given.source):
        return
    above: list[Piece] = []
    below: list[Piece] = []
    if given.type != "code":
        start, found, end = piece.source.partition(given.source.strip() or "\0")
        if not given.is_locked or (found and not outdated):
            below = [_own(piece, start + end)]
        elif not outdated:  # typed over a part of the question
            old = text.lines(given.source)
            new = [row for row in piece.source.split("\n") if row.strip() not in old]
            below = [_own(piece, "\n".join(new))]
    elif not given.is_locked:
        above, below = _edits_of_open_cell(piece, given.source)
    elif outdated:
        above = [replace(piece, slot=None, spare=True, in_order=False)]
    else:
        above = _additions_to_locked_cell(piece, given.source)
    position = draft.pieces.index(piece)
    draft.pieces[position : position + 1] = [*above, piece, *below]


def _edits_of_open_cell(piece: Piece, given: str) -> tuple[list[Piece], list[Piece]]:
    """No statement may run twice: think of `X = X / 255`, edited to `X = X / 256`."""
    old, new = python_source.statements(given), python_source.statements(piece.source)
    if old and new[-len(old) :] == old:
        return [_own(piece, "\n".join(new[: -len(old)]))], []
    same = 0
    while same < min(len(old), len(new)) and old[same] == new[same]:
        same += 1
    edited = "\n".join(new[same:])
    if python_source.parse(edited):
        # Their version replaces the rest, but for imports and names that it has lost.
        theirs = python_source.names(edited).bound
        lost = [s for s in old[same:] if text.is_import(s) or python_source.names(s).bound - theirs]
        piece.shortened = "\n".join(old[:same] + lost)
    return [], [_own(piece, edited)]


def _additions_to_locked_cell(piece: Piece, given: str) -> list[Piece]:
    """Added imports run, ahead of the cell so that its own names win. The rest is a spare."""
    old = text.lines(given)
    parts = python_source.statements(piece.source)
    if parts == [piece.source] and not python_source.names(piece.source).used:
        parts = piece.source.split("\n")  # one broken line must not cost the others
    added = [part for part in parts if not text.lines(part) <= old]
    imports = [part for part in added if text.is_import(part) and not text.is_prose(part)]
    others = "\n".join(part for part in added if not text.is_import(part))
    return [_own(piece, "\n".join(imports)), replace(_own(piece, others), spare=True)]


def _own(piece: Piece, source: str) -> Piece:
    return Piece(replace(piece.cell, metadata={}), source.strip("\n"))
