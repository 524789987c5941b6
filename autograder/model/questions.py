"""A notebook's graded cells as a student thinks of them: a title, and the answers it grades."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from autograder.model.cells import Cell, Notebook

_HEADING = re.compile(r"^#{1,6} +(?!(?:BEGIN|END) )(.+?)[ #]*$", re.MULTILINE)
_FENCED = re.compile(r"```.*?```", re.DOTALL)


@dataclass(frozen=True)
class Question:
    cell: Cell  # the graded one
    title: str
    answers: list[Cell]


def questions_in(notebook: Notebook) -> list[Question]:
    """A test grades the answers since the last test; a written answer grades itself."""
    found, title, tested = [], "", False
    answers: list[Cell] = []
    for cell in notebook.cells:
        if cell.type == "markdown" and not cell.is_answer:
            title = [title, *_HEADING.findall(_FENCED.sub("", cell.source))][-1]
        if cell.is_answer and cell.type == "code":
            answers, tested = [*([] if tested else answers), cell], False
        if cell.is_graded:
            itself = [cell] if cell.is_answer else []
            graded = answers if cell.is_test else itself
            found.append(Question(cell, re.sub(r"[`*$]", "", title), graded))
            tested |= cell.type == "code"
    uses = Counter(question.title for question in found)
    return [q if q.title and uses[q.title] == 1 else _with_cell_name(q) for q in found]


def _with_cell_name(question: Question) -> Question:
    name = re.sub("[-_]", " ", question.cell.name)
    return replace(question, title=f"{question.title}: {name}".removeprefix(": "))
