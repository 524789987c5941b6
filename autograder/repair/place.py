"""Lay out the rebuilt notebook, with the student's own cells where their code still works."""

from collections import defaultdict
from dataclasses import replace

from autograder.model.cells import Cell
from autograder.repair import text
from autograder.repair.draft import Draft, Piece
from autograder.support import python_source


def discard_leftovers(draft: Draft) -> None:
    """Copies of a stub would undo the answer, and other homework may overwrite its data."""
    if not (own := draft.own()):
        return
    stubs = {text.squeeze(draft.released[slot].source) for slot in draft.answer_slots}
    answers = {s: text.squeeze(c[0].source) for s, c in draft.claims().items() if s in draft.wanted}
    ours = {name for cell in draft.released for name in text.bound_by(cell)}
    leftovers = []
    for piece in own:
        source = text.squeeze(piece.source)
        copied = source in (answers.get(piece.after), answers.get(piece.before))
        if not source or source in stubs or copied:
            leftovers.append(piece)
        elif piece.cell.is_answer and not piece.labelled and not piece.spare:
            piece.spare = piece.cell.type == "code" and bool(
                ours & python_source.names(source).bound
            )
            if piece.spare:
                draft.notes.append("A cell from another assignment or release was not run.")
    draft.drop(leftovers)


def assemble(draft: Draft) -> list[Cell]:
    claims = draft.claims()
    own_cells = defaultdict(list)
    for piece in draft.own():
        if not piece.spare:
            attachments = piece.cell.attachments if piece.cell.type == "markdown" else {}
            cell = Cell(piece.cell.type, piece.source, attachments=attachments)
            own_cells[_next_slot(draft, piece)].append(cell)
    cells = []
    for slot, cell in enumerate(draft.released):
        if cell.is_answer and slot in claims:
            answer = claims[slot][0]
            attachments = answer.cell.attachments if cell.type == "markdown" else {}
            cell = replace(cell, source=answer.source, attachments=attachments)
        elif slot in claims and claims[slot][0].shortened is not None:
            cell = replace(cell, source=claims[slot][0].shortened or "")
        cells += [*own_cells[slot], cell]
    return cells + own_cells[len(draft.released)]


def _next_slot(draft: Draft, piece: Piece) -> int:
    """After restored cells, whose imports and data it may need, but ahead of a restored answer."""
    gap = range(piece.after + 1, piece.before)
    return next((slot for slot in gap if draft.released[slot].is_answer), piece.before)
