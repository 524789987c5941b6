"""The practice edition of a notebook, which needs no marker and no hand-in."""

from dataclasses import replace
from typing import Any

from autograder.model.cells import Cell, Notebook
from autograder.model.notes import items_in, model_answer
from autograder.model.questions import questions_in

HOW_TO_WRITE = " Click the cell below and press **Enter** to write in it."


def for_practice(released: Notebook, source: Notebook) -> tuple[Notebook, dict[str, Any]]:
    """Also returns what the checks have to know of it."""
    written = {c.name: c for c in source.cells if c.is_answer and c.is_graded}
    cells = [
        _answer_box(cell)
        if cell.name in written
        else replace(cell, source=cell.source.replace(HOW_TO_WRITE, ""))
        for cell in released.cells
        if "graded-only" not in cell.tags
    ]
    cells.append(Cell("code", "course.progress()", "progress"))
    titles = {answer.name: q.title for q in questions_in(released) for answer in q.answers}
    models = {name: _model(cell) for name, cell in written.items()}
    return Notebook(cells, released.metadata), {"titles": titles, "models": models}


def _answer_box(cell: Cell) -> Cell:
    """The kernel cannot read a text cell."""
    source = f'my_answer = r"""\n\n"""\ncourse.compare("{cell.name}", my_answer)'
    return Cell("code", source, cell.id)


def _model(cell: Cell) -> str:
    points = [f"- {item.text}" for item in items_in(cell)[0] if item.points > 0]
    return "\n".join(
        [model_answer(cell), "", *(["Does yours say this?", "", *points] if points else [])]
    )
