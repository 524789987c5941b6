"""Rubrics from notes, the order of answers, and pairs that are alike."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.hand_back import alike
from autograder.mark.order import like_together
from autograder.model.cells import Cell
from autograder.model.notes import items_in

BOTH = [(1, "Says why."), (0.5, "Names one, e.g. Owls.")]


@pytest.mark.parametrize(
    ("notes", "items"),
    [
        (
            "**Marking notes.**\n\n- 1 point: Says why.\n- 0.5 points: Names one, e.g. Owls.",
            BOTH,
        ),
        (
            "Marking notes:\r\n1. 1 pt – Says\r\n   why.\r\n2. (0,5 marks) Names one, e.g. Owls.",
            BOTH,
        ),
        (
            '**Marking notes.** 1 point: Says why. .5 point for Names one, e.g. Owls. "No" is 0.',
            BOTH,
        ),
        (
            "# MARKING NOTES\n# * **1 Point:** Says why.\n# -0.5 points: No units.",
            [BOTH[0], (-0.5, "No units.")],
        ),
        ("=== BEGIN MARK SCHEME ===\n- 1 point: Says why.\n=== END MARK SCHEME ===", BOTH[:1]),
        ("Marking notes. Be kind. 3 points lie outside the circle.", []),
        ("- 3 points: these lie outside the circle.", []),
    ],
)
def test_notes_as_people_type_them(notes, items):
    found, rest = items_in(Cell("markdown", f"The model.\n\n{notes}"))
    assert [(item.points, item.text) for item in found] == items
    assert rest.startswith("The model.")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.text(max_size=8), max_size=12))
def test_every_answer_has_one_place(texts):
    assert sorted(like_together(tuple(texts))) == list(range(len(texts)))


@pytest.mark.parametrize("size", [40, 900])
def test_like_answers_come_together(size):
    rng = random.Random(size)
    topics = [rng.randrange(4) for _ in range(size)]
    texts = [" ".join(f"t{topic}w{rng.randrange(12)}" for _ in range(9)) for topic in topics]
    read = [topics[place] for place in like_together(tuple(texts))]
    assert sum(a != b for a, b in zip(read, read[1:], strict=False)) <= 3 + size // 75


def test_only_what_few_share_makes_a_pair():
    rng = random.Random(0)
    slide = (
        "with one neighbour the model looks up the label of each training bat and so it memorises"
    )
    own = [" ".join(f"w{rng.randrange(200)}" for _ in range(30)) for _ in range(60)]
    texts = [f"{slide} {words}" for words in own[:50]] + [slide] * 10 + [f"Well, {own[7].upper()}."]
    assert list(alike.pairs(list(map(alike.prose_runs, texts)), alike.PROSE)) == [(7, 60)]


def test_new_names_and_comments_hide_no_copy():
    code = (
        "def f(a):\n    b = [c for c in a if c % 2]\n    while b and b[0] > len(a):\n"
        "        b = b[1:] + [sum(b) // 3]\n    return sorted(b)[::-1]"
    )
    renamed = code.replace("b", "rest").replace(":\n", ":  # mine\n")
    runs = list(map(alike.code_runs, [code, "def f(a):\n    return a", renamed]))
    assert list(alike.pairs(runs, alike.CODE)) == [(0, 2)]
