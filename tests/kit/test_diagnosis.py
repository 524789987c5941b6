"""Plain Python tasks with no catalogue: the message says where or what the fault is."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.kit.author import Task, mutation, recording
from autograder.kit.student.checking import diagnosis
from autograder.kit.student.checking.observe import observe


def running_totals(numbers):
    totals, total = [], 0
    for number in numbers:
        total += number
        totals.append(total)
    return totals


def largest_share(numbers):
    return max(numbers) / sum(numbers)


def some_numbers(rng):
    return (rng.integers(-9, 10, rng.integers(0, 7)).tolist(),)


TOTALS = Task("totals", running_totals, [([1, 2, 4],), ([],), ([5, 5],)], some_numbers)
SHARE = Task("share", largest_share, [([1.0, 3.0],)], lambda rng: (rng.uniform(1, 9, 4).tolist(),))
LOOP = "out, total = [], 0\nfor n in numbers:\n    total += n\n    out.append(total)\n"


def verdict(task, body):
    source = f"def {task.name}(numbers):\n" + "".join(f"    {row}\n" for row in body.split("\n"))
    function = recording.define(task, source, {"np": np, "data": [1, 2, 4]})
    return diagnosed(function, task.visible)


def diagnosed(function, check):
    return diagnosis.diagnose(function, check, {}, observe(function, check.inputs))


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (
            LOOP + "    return out\nreturn out",
            "`return` in line 6, `return out`, is inside the loop",
        ),
        (LOOP.replace("in numbers", "in data") + "return out", "`data` in line 3"),
        (LOOP + "return out.copy", "only with brackets"),
        (LOOP.replace("out.append", "out = out.append") + "return out", "gives back `None`"),
        (LOOP.replace("+=", "+") + "return out", "Line 4, `total + n`, works out a new value"),
        (LOOP + "return [*reversed([*out])]", "reverse order"),
        (LOOP + "return [[n] for n in out]", "an axis too many"),
        (LOOP + "return out[: len(out) // 2] + out[len(out) // 2 : -1]", "lacks its last item"),
        (LOOP + "return out[:-1] + [out[-1]]", "When `numbers` is empty"),
        (LOOP + "return sorted(out, revers=False)", "no option `revers`"),
        (LOOP + "return ouy + outt", "nothing is called `ouy`"),
        (
            "out = numbers\nfor i in range(1, len(out)):\n    out[i] += out[i - 1]\nreturn out",
            "not a copy",
        ),
        (
            "i, out = 0, []\nwhile i < len(numbers):\n    out = [1]\nreturn out",
            "The loop in line 3",
        ),
        ("i, n = 0, 1\nwhile i < n:\n    numbers = np.sin(numbers)", "The loop in line 3"),
        ("for n in numbers:\n    numbers.append(n)\nreturn numbers", "The loop in line 2"),
        ("for n in numbers:\n    numbers.remove(n)\nreturn numbers", "changed while the loop"),
    ],
)
def test_the_fault_is_named(body, says):
    assert says in verdict(TOTALS, body).hint


@pytest.mark.parametrize(
    ("result", "says"),
    [
        ("np.prod([share, 100])", "100 times"),
        ("np.prod([share, share])", "the square"),
        ("float(f'{share:.2f}')", "rounded to 2 decimals"),
        ("np.subtract(0, share)", "wrong sign"),
    ],
)
def test_the_relation_is_named(result, says):
    assert says in verdict(SHARE, f"share = max(numbers) / sum(numbers)\nreturn {result}").hint


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 999), st.booleans())
def test_a_factor_is_told_as_it_is(factor, is_divided):
    hint = verdict(SHARE, f"return max(numbers) / sum(numbers) {'*/'[is_divided]} {factor}").hint
    assert (f"divided by {factor}." if is_divided else f"is {factor} times") in hint


def test_trying_changes_comes_back_and_leaves_the_function_as_it_was():
    """One change appends the list to itself, which NumPy would unpack for ever."""
    source = "def running_totals(numbers):\n    out = []\n    for n in numbers:\n"
    source += "        out.append(n % 7 - 99)\n    return np.array(out)"
    function = recording.define(TOTALS, source, {"np": np})
    assert not diagnosed(function, TOTALS.visible).passed
    assert function([1]).tolist() == [-98] and "__spend__" not in function.__globals__


def test_trying_changes_survives_two_lists_that_hold_each_other():
    body = "a, b = [], []\nfor n in numbers * 3:\n    for m in numbers:\n        b.append(m)\n"
    assert not verdict(TOTALS, body + "    a.append(b)\nreturn np.array(a)").passed


def capped(n):
    return 1000 if n > 40 else n


def test_mutation_finds_what_the_inputs_miss():
    def draw(rng):
        return (int(rng.integers(150)),)

    (finding, *_) = mutation.weak_spots(Task("capped", capped, [(1,)], draw))
    assert "Add an example like (4" in finding
    assert mutation.weak_spots(Task("capped", capped, [(1,), (40,), (41,)], draw)) == []
