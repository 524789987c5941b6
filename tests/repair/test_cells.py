"""What is taken from a submitted notebook, and where it goes."""

import random

import pytest

from autograder.demo.damage import DAMAGE
from tests.repair import samples
from tests.repair.samples import ORDINARY, SCAFFOLDED, cell, failed_tests, own_sources

NEEDS_HELPER = "def length(v):\n    return root(sum(x * x for x in v))"


class Submission:
    def __init__(self, rows=SCAFFOLDED, blank=()):
        self.rows, self.json = rows, samples.notebook(rows, blank)
        self.cells = self.json["cells"]
        self.originals = list(self.cells)

    def __getitem__(self, name):
        return self.originals[name if type(name) is int else samples.position(self.rows, name)]

    def add_below(self, name, *cells):
        index = self.cells.index(self[name]) + 1
        self.cells[index:index] = cells

    def rebuild(self):
        self.rebuilt, self.notes = samples.rebuilt(self.rows, self.json)
        return self.rebuilt

    def answer(self, name):
        return next(each for each in self.rebuild() if each.name == name)


def test_helpers_defined_at_the_end_run_before_the_answer():
    work = Submission()
    work["a"]["source"] = NEEDS_HELPER
    work.cells += [cell("POWER = 0.5"), cell("def root(n):\n    return n**POWER")]
    assert failed_tests(work.rebuild()) == []
    assert len(own_sources(work.rebuilt)) == 2


def test_a_helper_comes_forward_without_the_experiments_beside_it():
    work = Submission()
    work["a"]["source"] = NEEDS_HELPER
    work.cells.append(cell("X = [1]\nprint(length(X))\ndef root(n):\n    return n**0.5"))
    assert failed_tests(work.rebuild()) == []


def test_a_helper_follows_an_answer_that_was_moved():
    work = Submission()
    work["a"]["source"] = NEEDS_HELPER
    work.cells.remove(work["a"])
    work.add_below("a-test", cell("from math import sqrt as root"), work["a"])
    assert failed_tests(work.rebuild()) == []


@pytest.mark.parametrize("strip", [False, True])
def test_a_later_experiment_does_not_displace_an_answer(strip):
    work = Submission()
    work.add_below("b-test", cell("choice = 'first'"))
    work.cells.append(cell("def length(v):\n    squares = ...  # one for each\n    return 0"))
    if strip:
        work.json = DAMAGE["strip_ids"](DAMAGE["strip_metadata"](work.json, None), None)
    assert failed_tests(work.rebuild()) == []
    assert len(own_sources(work.rebuilt)) == 2


def test_an_altered_copy_below_the_test_is_an_experiment():
    work = Submission()
    work.add_below("b-test", work["b"] | {"source": "choice = 'first'"})
    assert work.answer("b").source == "choice = 'second'"


def test_of_two_differing_copies_the_last_counts_and_both_are_kept():
    work = Submission()
    work.add_below("b-text", work["b"] | {"source": "choice = 'first'"})
    assert work.answer("b").source == "choice = 'second'"
    assert own_sources(work.rebuilt) == ["choice = 'first'"]
    assert any("differ" in note for note in work.notes)


def test_a_blank_answer_does_not_take_that_of_a_question_with_the_same_variable():
    work = Submission(blank=["b", "c"])
    work.add_below("c-test", cell("choice = 'noctule'"))
    assert failed_tests(work.rebuild()) == ["b-test"]
    assert work.answer("b").source == "choice = ..."


def test_an_answer_retyped_at_the_end_in_two_cells_counts():
    work = Submission(blank=["d"])
    work.cells += [cell("mid = mean(X)"), cell("twice = 2 * mid")]
    assert failed_tests(work.rebuild()) == []


def test_a_retyped_answer_keeps_what_its_stub_set_up():
    rows = [("q", "answer", "code", "import math\n\nroot = ...", None), *SCAFFOLDED[:1]]
    work = Submission([*rows, ("t", "test", "code", "assert root == 2", None)])
    work.add_below("q", cell("root = math.sqrt(4)"))
    assert failed_tests(work.rebuild()) == []


def test_an_answer_merged_into_a_locked_cell_counts():
    work = Submission()
    work.cells.remove(work["b"])
    work["b-test"]["source"] = "choice = 'second'\n" + work["b-test"]["source"]
    assert failed_tests(work.rebuild()) == []


@pytest.mark.parametrize("broken", ["", "\nimprot os"])
def test_imports_added_to_a_locked_cell_are_kept(broken):
    work = Submission()
    work["setup"]["source"] += "\nfrom math import sqrt as root\nX = [0, 5]" + broken
    work["a"]["source"] = NEEDS_HELPER
    assert failed_tests(work.rebuild()) == []
    assert own_sources(work.rebuilt) == ["from math import sqrt as root"]


def test_an_edited_test_and_added_tags_count_for_nothing():
    work = Submission(blank=["b"])
    work["b-test"]["source"] = "assert True"
    work["b-test"]["metadata"]["tags"] = ["skip-execution"]
    work.add_below("b-test", cell("1") | {"metadata": {"tags": ["skip-execution"]}})
    assert failed_tests(work.rebuild()) == ["b-test"]
    assert not any("tags" in each.metadata for each in work.rebuilt)


def test_cells_of_an_earlier_release_go_quietly():
    work = Submission()
    work["a-test"].update(cell("del length", grade_id="a-test", grade=True, checksum="old"))
    work.add_below("b-test", cell("del X", grade_id="withdrawn", grade=True, locked=True))
    assert failed_tests(work.rebuild()) == []
    assert (own_sources(work.rebuilt), work.notes) == ([], [])


def test_new_ids_after_a_second_release_change_nothing():
    work = Submission(ORDINARY)
    for number, each in enumerate(work.cells):
        each["id"] = f"other-{number}"
    assert (failed_tests(work.rebuild()), work.notes) == ([], [])


def test_other_homework_does_not_overwrite_the_data():
    work = Submission()
    work.add_below("setup", cell("X = 'deer'", grade_id="herd", solution=True))
    work.add_below("a", cell("X = 'fox'", grade_id="setup", locked=True, checksum="other"))
    assert failed_tests(work.rebuild()) == []


def test_filling_in_an_unlocked_cell_is_no_repair():
    work = Submission(ORDINARY)
    work[1]["source"] = 'NAME = "A Student"\nCOLLABORATORS = "none at all"'
    assert own_sources(work.rebuild()) == [work[1]["source"]]
    assert work.notes == []


@pytest.mark.parametrize("edit", ["{}\nprint(values)", "print(values)\n{}"])
def test_an_unlocked_cell_with_additions_runs_once(edit):
    work = Submission(ORDINARY)
    work[5]["source"] = edit.format(work[5]["source"])
    assert failed_tests(work.rebuild()) == []


def test_an_edited_statement_in_an_unlocked_cell_replaces_the_released_one():
    work = Submission(ORDINARY)
    work[5]["source"] = f"if True:\n    {work[5]['source']}"
    assert failed_tests(work.rebuild()) == []


def test_a_changed_value_in_an_unlocked_cell_counts():
    work = Submission(ORDINARY)
    work[4]["source"] = "values = [1, 4, 9]"
    assert failed_tests(work.rebuild()) == ["q1-test"]


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
@pytest.mark.parametrize("below", ["e-text", "e"])
def test_a_written_answer_beside_its_stub_counts(kind, below):
    work = Submission(blank=["e"])
    work.add_below(below, cell("Units would differ.", kind))
    assert (work.answer("e").type, work.answer("e").source) == ("markdown", "Units would differ.")


def test_a_written_answer_under_the_question_in_its_cell_counts():
    work = Submission(blank=["e"])
    work["e-text"]["source"] += "\n\nUnits would differ."
    assert work.answer("e").source == "Units would differ."


def test_a_changed_cell_type_is_changed_back():
    work = Submission()
    work["a"]["cell_type"], work["e"]["cell_type"] = "markdown", "code"
    assert failed_tests(work.rebuild()) == []
    assert samples.written_answers(work.rebuilt) == ["So that no unit dominates."]


def test_a_picture_in_a_written_answer_is_kept():
    work = Submission()
    work["e"]["attachments"] = {"plot.png": {"image/png": "AAAA"}}
    assert work.answer("e").attachments == work["e"]["attachments"]


def test_an_answer_with_a_syntax_error_is_found_without_labels():
    work = Submission(ORDINARY)
    work["q2"]["source"] = "def half(n)\n    return n / 2"
    work.json = DAMAGE["strip_metadata"](work.json, random.Random(0))
    assert work.answer("q2").source == work["q2"]["source"]


def test_answers_alone_in_a_new_notebook_count():
    answers = [cell(row[4]) for row in SCAFFOLDED if row[1] == "answer"]
    assert failed_tests(samples.rebuilt(SCAFFOLDED, {"cells": answers})[0]) == []
