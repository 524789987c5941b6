"""Rebuild one notebook, as a list of small steps."""

from autograder.model.cells import Cell, Notebook
from autograder.repair import answers, match, place, restore, text
from autograder.repair.definitions import supply_definitions
from autograder.repair.draft import Draft, Piece
from autograder.support import python_source

STEPS = [
    match.join_split_code,
    match.free_reused_cells,
    match.match_similar,
    restore.set_aside_foreign_cells,
    restore.restore_given_cells,
    answers.merge_copies,
    answers.find_answers_nearby,
    answers.find_answers_elsewhere,
    answers.find_answers_in_other_answers,
    answers.report_answers,
    place.discard_leftovers,
]


def start_draft(handed_in: list[Cell], released: Notebook) -> Draft:
    draft = Draft(released.cells, [Piece(cell, cell.source) for cell in handed_in])
    match.match_labels(draft)
    match.match_texts(draft)
    return draft


def rebuild(draft: Draft) -> list[Cell]:
    for step in STEPS:
        step(draft)
    return supply_definitions(draft, place.assemble(draft))


def resemblance(draft: Draft) -> float:
    """The share of the released cells that are there, or 0 for another assignment's notebook.

    Labels alone do not tell: two assignments may both have a `setup` and a `q1`.
    """
    claims, released = draft.claims(), draft.released
    given_cells = {
        slot
        for slot, pieces in claims.items()
        if not released[slot].is_answer
        if any(
            draft.is_intact(piece, slot)
            or text.likeness(piece.source, released[slot].source) >= match.ALIKE
            for piece in pieces
        )
    }
    answer_cells = {slot for slot in draft.answer_slots if slot in claims}
    if (share := len(given_cells | answer_cells) / (len(released) or 1)) >= 0.8:
        return share

    code = [piece for piece in draft.pieces if piece.cell.type == "code"]
    defined = {name for piece in code for name in python_source.names(piece.source).bound}
    answered = {slot for slot, wanted in draft.wanted.items() if wanted and wanted <= defined}
    questions = {slot for slot in given_cells if slot + 1 in draft.wanted}
    ours = answered | questions | {slot for slot in given_cells if released[slot].is_test}
    theirs = {
        piece.cell.name
        for piece in draft.pieces
        if (piece.cell.is_test and piece.slot not in given_cells)
        or (piece.cell.is_answer and piece.slot is None)
    }
    answer_cells |= answered
    share = len(given_cells | answer_cells) / (len(released) or 1)
    half = max(len(draft.answer_slots), 1) / 2
    enough = share > 0.5 or len(answer_cells) >= half or len(questions) > half
    return share if enough and (share >= 0.8 or len(theirs) <= len(ours)) else 0
