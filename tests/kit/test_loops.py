"""Endless loops are stopped by counted work, with no clock running. Slow answers are not."""

import numpy as np
import pytest

from autograder.kit.author import Task, WrongAnswer, recording


def in_order(numbers):
    return sorted(numbers)


SORT = Task(
    "sort", in_order, [([2, 1],)], lambda rng: (rng.integers(0, 99, 120).tolist(),), count=1
)
ENDLESS = {
    "never counts": "i = 0\nwhile i < len(numbers):\n    last = numbers[i]",
    "counts away": "i = 0\nwhile i < len(numbers):\n    i -= 1",
    "steps over the end": "i = 0\nwhile i != 3:\n    i += 2",
    "waits for chance": "import random\nwhile random.random() < 2:\n    pass",
    "arrays": "x = np.array(numbers, float)\nwhile x.sum() != -1:\n    x = x + 1",
    "own helper": "return helper(numbers)",
    "catches errors": "while True:\n    try: numbers[999]\n    except Exception: pass",
    "grows its list": "for n in numbers:\n    numbers.append(n)",
    "count": "import itertools\nfor n in itertools.count():\n    pass",
    "inner": "for _ in range(9):\n    n = 1\n    while n:\n        n += 1",
}
SLOW = {
    "bubbles": """out, rounds = list(numbers), 0
while rounds < len(out) * 3:
    i, rounds = 0, rounds + 1
    while i < len(out) - 1:
        out[i], out[i + 1] = min(out[i : i + 2]), max(out[i : i + 2])
        i += 1
return out""",
    "starts again after each swap": """out, i = list(numbers), 0
while i < len(out) - 1:
    if out[i] > out[i + 1]:
        out[i], out[i + 1], i = out[i + 1], out[i], -1
    i += 1
return out""",
    "counts in small steps": """out, n = [], 0
while n < 100 * 500:
    out += [n // 500] * numbers.count(n // 500) if n % 500 == 0 else []
    n += 1
return out""",
}


def answer(body):
    source = "def helper(numbers):\n    while numbers:\n        numbers = numbers[::-1]\n"
    source += "def in_order(numbers):\n" + "".join(f"    {row}\n" for row in body.split("\n"))
    return recording.define(SORT, source, {"np": np})


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_loop_is_named(kind):
    with pytest.raises(WrongAnswer) as wrong:
        SORT.grade(answer(ENDLESS[kind]))
    assert "does not come to an end" in wrong.value.verdict.hint


@pytest.mark.parametrize("kind", SLOW)
def test_a_slow_right_answer_passes(kind):
    SORT.grade(function := answer(SLOW[kind]))
    assert function([3, 1, 2]) == [1, 2, 3] and "__loop__" not in function.__globals__
