import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.run import wire

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
keys = st.one_of(st.text(), st.just("$"), st.integers(), st.tuples(st.integers()))
leaves = st.one_of(st.none(), st.booleans(), keys, st.floats(allow_nan=False), st.binary())
values = st.recursive(
    leaves | st.sets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)


def across(value):
    stream = io.BytesIO()
    wire.send(stream, {"value": value}, lambda _: 0)
    stream.seek(0)
    return wire.receive(stream, lambda _: "a reference")["value"]


@quick
@given(values)
def test_plain_values_arrive_unchanged(value):
    arrived = across(value)
    assert arrived == value and type(arrived) is type(value)


@quick
@given(
    arrays.arrays(
        st.sampled_from(["?", "u1", ">i4", "f8", "c16", "U3"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_arrive_unchanged(array):
    np.testing.assert_array_equal(across(array.T), array.T, strict=True)


@pytest.mark.parametrize("base", [int, float, str, list, dict, tuple])
def test_a_subclass_loses_its_methods(base):
    same = type("Same", (base,), {"__eq__": lambda *_: True})
    assert type(across(same())) is base


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"[1]",
        b"[" * 100_000,
        b'{"v": {"$": "array", "of": ["AAAAAAAAAAA=", "|O", [1]]}}',
        b'{"v": {"$": "array", "of": ["", "<f8", [1000000000, 1000000000]]}}',
        b'{"v": {"$": "eval", "of": "1"}}',
    ],
    ids=range(6),
)
def test_anything_else_is_refused(line):
    with pytest.raises(wire.Garbled):
        wire.receive(io.BytesIO(line), int)
