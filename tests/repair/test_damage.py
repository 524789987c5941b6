"""Damage, alone or combined, changes no score."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.demo.damage import DAMAGE, messy_files
from autograder.errors import CannotGrade
from tests.repair import samples
from tests.repair.samples import ORDINARY, SCAFFOLDED

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
assignments = st.sampled_from([SCAFFOLDED, ORDINARY])
rngs = st.integers(0, 2**32).map(random.Random)


def assert_scores_as_clean(rows, cells, clean):
    expected, _ = samples.rebuilt(rows, clean)
    assert samples.failed_tests(cells) == samples.failed_tests(expected)
    written = [text or "YOUR ANSWER HERE" for text in samples.written_answers(cells)]
    assert written == samples.written_answers(expected)
    assert_follows_release(rows, cells)


def assert_follows_release(rows, cells):
    def frame(cell):
        return replace(cell, source="", attachments={}) if cell.is_answer else cell

    released = samples.release(rows).cells
    assert [frame(c) for c in cells if c.origin is not None] == list(map(frame, released))
    assert all((c.id, c.metadata) == ("", {}) for c in cells if c.origin is None)


@pytest.mark.parametrize("rows", [SCAFFOLDED, ORDINARY])
def test_a_clean_notebook_is_left_as_it_is(rows):
    handed_in = samples.notebook(rows)
    cells, notes = samples.rebuilt(rows, handed_in)
    assert [cell.source for cell in cells] == [cell["source"] for cell in handed_in["cells"]]
    assert (notes, samples.failed_tests(cells)) == ([], [])


@pytest.mark.parametrize("fault", DAMAGE)
@pytest.mark.parametrize("rows", [SCAFFOLDED, ORDINARY])
def test_each_fault_is_repaired(rows, fault):
    clean = samples.notebook(rows)
    for seed in range(10):
        cells, _ = samples.rebuilt(rows, DAMAGE[fault](clean, random.Random(seed)))
        assert_scores_as_clean(rows, cells, clean)


@pytest.mark.parametrize(
    "fault",
    ["duplicate_cell", "delete_test", "break_imports", "move_answer_below_test", "retype_answer"],
)
def test_repairs_are_reported(fault):
    damaged = DAMAGE[fault](samples.notebook(SCAFFOLDED), random.Random(0))
    assert len(samples.rebuilt(SCAFFOLDED, damaged)[1]) == 1


@quick
@given(assignments, st.lists(st.sampled_from(list(DAMAGE)), max_size=5), rngs)
def test_combined_faults_are_repaired(rows, faults, rng):
    damaged = clean = samples.notebook(rows, blank=[r[0] for r in rows if rng.random() < 0.2])
    for fault in faults:
        damaged = DAMAGE[fault](damaged, rng)
    assert_scores_as_clean(rows, samples.rebuilt(rows, damaged)[0], clean)


@quick
@given(assignments, rngs)
def test_messy_files_are_repaired(rows, rng):
    clean = samples.notebook(rows)
    files = messy_files(clean, "bats", rng, blank=samples.untouched(rows))
    repaired = samples.repair_files(files, {"bats": samples.release(rows)})
    assert_scores_as_clean(rows, repaired.notebooks["bats"], clean)


junk = st.sampled_from(
    [None, 7, True, "", "\ud800\0", "    x", "(" * 500, [], [1], ["a"], {}, {"nbgrader": []}]
    + [{"nbgrader": {"grade_id": ["a"], "solution": "yes"}}, {"a.png": {"image/png": [1]}}]
)
fields = st.sampled_from(["cell_type", "source", "metadata", "id", "attachments"])


@quick
@given(assignments, st.lists(st.tuples(st.integers(0, 15), fields, junk), max_size=6), rngs)
def test_any_shape_is_rebuilt_or_refused(rows, edits, rng):
    handed_in = samples.notebook(rows)
    for index, field, value in edits:
        handed_in["cells"][index][field] = value
    handed_in["cells"] = rng.choices(handed_in["cells"], k=rng.randint(0, 40))
    try:
        cells, _ = samples.rebuilt(rows, handed_in)
    except CannotGrade as error:
        assert "bats.ipynb" in str(error)
    else:
        assert_follows_release(rows, cells)
        assert b"\0" not in "".join(cell.source for cell in cells).encode()
