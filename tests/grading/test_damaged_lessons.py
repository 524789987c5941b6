"""Rearrangements of a real lesson that the simulated damage does not make."""

import pytest
from nbformat.v4 import new_code_cell

from autograder.grade.assignment import grade
from tests.support.courses import AUTOMATIC_POINTS, BATS, copy_course, hand_in, solved, totals


def answers_in(cells):
    return [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]


def all_code(cells):
    return "\n".join(c["source"] for c in answers_in(cells) if c["cell_type"] == "code")


def in_one_answer_cell(cells, blank):
    return [
        cell | {"source": all_code(cells)} if cell["id"] == "d-distance" else cell for cell in blank
    ]


REARRANGED = {
    "reversed": lambda cells, blank: cells[::-1],
    "doubled": lambda cells, blank: cells * 2,
    "only-answers": lambda cells, blank: answers_in(cells),
    "only-one-cell": lambda cells, blank: [new_code_cell(all_code(cells))],
    "one-new-cell": lambda cells, blank: [*blank, new_code_cell(all_code(cells))],
    "one-answer-cell": in_one_answer_cell,
}


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    course = copy_course(released, tmp_path_factory.mktemp("rearranged"))
    clean, blank = solved(course), solved(course, blank=True)
    for name, rearrange in REARRANGED.items():
        hand_in(course, name, clean | {"cells": rearrange(clean["cells"], blank["cells"])})
    grade(course, BATS)
    return totals(course)


@pytest.mark.parametrize("student", REARRANGED)
def test_scores_as_the_clean_notebook_and_is_reported(graded, student):
    assert graded[student].score == AUTOMATIC_POINTS
    assert graded[student].repairs
