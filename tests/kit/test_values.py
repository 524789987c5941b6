"""How values travel, and how they are compared."""

import collections
import copy
import datetime as dt
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.kit.author import Task, WrongAnswer
from autograder.kit.description import BadTask
from autograder.kit.student.checking import values
from autograder.kit.student.checking.compare import Rules, plain, same
from autograder.kit.student.checking.wording import brief

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
zones = st.sampled_from([None, dt.UTC, ZoneInfo("Europe/Stockholm")])
floats = st.floats(-1e9, 1e9)
singles = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    floats,
    st.text(max_size=5),
    st.just("$"),
    st.binary(max_size=5),
    st.complex_numbers(max_magnitude=1e9),
    st.fractions(-(10**6), 10**6),
    st.decimals(-(10**6), 10**6, places=4),
    st.dates(),
    st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2200, 1, 1), timezones=zones),
    st.times(),
    st.timedeltas(),
)
keys = singles | st.tuples(singles, singles) | st.frozensets(st.integers(), max_size=3)
dtypes = st.sampled_from(["?", "u1", ">i4", "f4", "f8", "c16", "U3", "M8[D]", "m8[s]"])
numpy_arrays = arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
COLUMNS = {
    "float64": floats | st.just(np.nan),
    "int64": st.integers(-99, 99),
    "Int64": st.integers(-99, 99) | st.none(),
    "boolean": st.booleans() | st.none(),
    "string": st.text("abc", max_size=2) | st.none(),
    "category": st.sampled_from(["a", "b"]),
    "object": st.integers(0, 5) | st.text("abc", max_size=2),
    "datetime64[ns]": st.dates(dt.date(2000, 1, 1), dt.date(2030, 1, 1)),
}


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 4))

    def column():
        dtype = draw(st.sampled_from(list(COLUMNS)))
        return pd.Series(draw(st.lists(COLUMNS[dtype], min_size=rows, max_size=rows)), dtype=dtype)

    table = pd.DataFrame(
        {name: column() for name in draw(st.sets(st.sampled_from("xyz"), min_size=1))}
    )
    table.index = draw(
        st.sampled_from(
            [
                table.index,
                pd.Index(column(), name="label"),
                pd.MultiIndex.from_arrays([list("aabb")[:rows], range(rows)], names=["u", "v"]),
                pd.date_range("2027-03-27", periods=rows, tz="Europe/Stockholm"),
                pd.period_range("2027-01", periods=rows, freq="M"),
                pd.CategoricalIndex(pd.cut(range(4), 4)[:rows]),
            ]
        )
    )
    return draw(st.sampled_from([table, table.iloc[:, 0]]))


supported = st.recursive(
    singles | st.sets(keys, max_size=4) | numpy_arrays,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner, max_size=3)
    ),
    max_leaves=6,
)


def across(value):
    return values.loads(values.dumps(value))


def is_same(got, want, **rules):
    return same(across(plain(got)), plain(want), Rules(**rules))


def changed(value):
    """A copy that differs in one place, as deep inside as possible."""
    if isinstance(value, list | tuple) and value:
        return type(value)([*value[:-1], changed(value[-1])])
    if isinstance(value, dict) and value:
        return value | {key: changed(value[key]) for key in list(value)[:1]}
    if isinstance(value, set):
        return {*list(value)[1:], "another member"}
    if isinstance(value, np.ndarray) and value.size:
        other = value.astype(object)
        other.flat[-1] = changed(other.flat[-1])
        return other
    if isinstance(value, int | Fraction | Decimal):
        return value + 1
    if isinstance(value, float | complex):
        return value * 1.001 + (0.001 if abs(value) < 0.5 else 0) if abs(value) < 1e30 else 0.0
    if isinstance(value, dt.date):
        return value.replace(day=value.day % 28 + 1)
    return "something else"


@quick
@given(supported)
def test_a_value_survives_the_trip_equals_itself_and_differs_from_a_changed_copy(value):
    arrived = across(value)
    assert type(arrived) is type(value)
    assert is_same(arrived, value) and is_same(arrived, value, ordered=True)
    assert not is_same(changed(value), value) and not is_same(value, changed(value))
    assert brief(plain(value))


@quick
@given(tables(), st.randoms())
def test_so_does_a_table_whose_rows_are_matched_by_label(table, random):
    assert_equal = {1: pd.testing.assert_series_equal, 2: pd.testing.assert_frame_equal}
    assert_equal[table.ndim](across(table), table, check_index_type=True)
    shuffled = table.iloc[random.sample(range(len(table)), len(table))]
    assert is_same(shuffled, table) and is_same(table, table, ordered=True)
    if len(table):
        other = table.astype(object)
        other.iloc[-1] = "something else"
        assert not is_same(other, table)
        assert not is_same(table.set_axis([f"row {n}" for n in range(len(table))]), table)


@pytest.mark.parametrize(
    "value",
    [
        collections.Counter("aab"),
        collections.OrderedDict(b=1, a=2),
        collections.defaultdict(list, a=[1]),
        collections.deque([1], 3),
        range(2, 9, 3),
        {1: (2, 3j), (1, 2): frozenset([None])},
        -(7**6000),
        np.str_(""),
        np.float32(0.5),
        pd.Timestamp("2027-10-31 00:30:00.000000001", tz="UTC").tz_convert("Europe/Stockholm"),
        pd.Timedelta(5),
        pd.Interval(1, 2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_argument_arrives_as_it_was(value):
    arrived = across(value)
    assert arrived == value and type(arrived) is type(value)


@pytest.mark.parametrize("base", [int, float, str, list, dict, tuple, set, Fraction, Decimal])
def test_a_subclass_loses_its_methods(base):
    always_equal = type("Same", (base,), {"__eq__": lambda *_: True})
    assert type(across(always_equal())) is base


MEANS = pd.Series({"a": 1.0, "b": 2.0})
FRAME = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, index=["a", "b"])
LARGE = np.random.default_rng(0).random((150, 150))


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (LARGE.tolist(), LARGE),
        (list(LARGE.astype("f")), LARGE),
        (MEANS[::-1], MEANS),
        (MEANS.to_dict(), MEANS),
        (MEANS, {"b": 2, "a": 1}),
        (MEANS, [1, 2]),
        ([1, 2], pd.Series([1, 2])),
        (FRAME[["y", "x"]][::-1], FRAME),
        ({0.1 + 0.2, np.str_("a")}, {0.3, "a"}),
        ({np.int64(1): (2,)}, {1: [2]}),
        (np.datetime64("2027-01-02"), dt.date(2027, 1, 2)),
        (pd.Timestamp("2027-01-02"), dt.date(2027, 1, 2)),
        (0.5, Fraction(1, 2)),
        (Decimal("1.10"), Decimal("1.1")),
        (3.0000001, 3),
    ],
    ids=range(15),
)
def test_any_right_container_is_the_same(got, want):
    assert is_same(got, want)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (set(), {1}),
        ([1], {1}),
        (np.zeros((150, 150)), LARGE),
        (LARGE.T, LARGE),
        (LARGE[0], np.tile(LARGE[0], (150, 1))),
        (np.array([1j]), np.array([2j])),
        (dt.date(2027, 1, 1), dt.date(2027, 1, 2)),
        (dt.datetime(2027, 1, 1), dt.datetime(2027, 1, 1, tzinfo=dt.UTC)),
        (MEANS.set_axis(["b", "a"]), MEANS),
        ([1, 2], MEANS),
        (MEANS.to_frame(), MEANS),
        (FRAME.set_axis(["y", "x"], axis=1), FRAME),
        ({"1": 2}, {1: 2}),
        (10**7 + 1, 10**7),
        (10**7 + 1.0, 10**7),
        (0.333333, Fraction(1, 3)),
        (Decimal("1234567.88"), Decimal("1234567.89")),
        (10**400, 1.0),
        (Decimal("sNaN"), 1),
        (range(10**12), [0]),
    ],
    ids=range(20),
)
def test_anything_else_is_not(got, want):
    assert not is_same(got, want)


def test_what_cannot_be_compared_equals_nothing():
    loop = []
    loop += [loop, loop]
    for value in (object(), len, [object()], {"a": iter}, loop):
        result = plain(value)
        assert not same(result, result) and not same(copy.deepcopy(result), result)


def test_order_counts_where_the_task_says_so():
    def ranked(means):
        return means.sort_values(ascending=False)

    options = {"examples": [(MEANS,)], "inputs": lambda rng: (pd.Series(rng.random(4)),)}
    Task("t", ranked, **options).grade(lambda means: means)
    with pytest.raises(WrongAnswer, match="unchanged"):
        Task("t", ranked, ordered=True, **options).grade(lambda means: means)


def test_tiny_results_do_not_pass_for_zero():
    def energy(hertz):
        return 6.626e-34 * hertz

    task = Task("t", energy, [(1.0,)], lambda rng: (rng.uniform(1, 1e15),))
    task.grade(lambda hertz: hertz * 6626e-37)
    with pytest.raises(WrongAnswer):
        task.grade(lambda hertz: 0.0)


def test_a_tiny_part_beside_a_large_one_does_not_pass_for_zero():
    def pull(mass):
        return mass, 6.67e-11 * mass, (mass + 0.1) - 0.1 - mass

    task = Task("t", pull, [(1.0,)], lambda rng: (rng.uniform(1, 9),))
    task.grade(lambda mass: (mass, 6.67e-11 * mass, 0.0))
    with pytest.raises(WrongAnswer):
        task.grade(lambda mass: (mass, 0.0, 0.0))


class Owl(dict):
    pass


@pytest.mark.parametrize(
    ("argument", "result", "says"),
    [
        (Owl(), 1, "takes a value of type Owl"),
        ([len], 1, "takes a value of type builtin_function_or_method"),
        (1, {"a": [object()]}, "returns a value of type object"),
        (1, FRAME.groupby("x"), "returns a value of type DataFrameGroupBy"),
        (1, pd.Series([object()]), "returns a value of type object"),
    ],
)
def test_a_reference_with_other_types_is_refused(argument, result, says):
    def reference(_):
        return result

    with pytest.raises(BadTask, match=says):
        Task("t", reference, [(argument,)], lambda rng: (argument,)).describe()


def test_the_students_half_needs_neither_pandas_nor_the_rest_of_fieldlab():
    code = """import sys
from autograder.kit.student.checking import compare, values, visible
compare.plain(values.loads(values.dumps([{1}])))
print([m for m in sys.modules if m.startswith(("pandas", "autograder.")) and "kit" not in m])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
