"""The one way in which results are compared: by what they hold, whatever the container."""

import cmath
import collections
import contextlib
import datetime as dt
import math
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .records import Record
from .values import Opaque, is_from_pandas

LONGEST_LIST = 20_000  # a larger array stays an array, and is compared all at once
MOST_ITEMS, DEEPEST = 1_000_000, 50  # outside arrays and tables; they bound a runaway result
RELATIVE, MARGIN = 1e-6, 1e-7
Number = int | float | complex | Fraction | Decimal
SIMPLE = frozenset([bool, int, float, str])
SEQUENCES = (list, tuple, range, collections.deque, KeysView, ValuesView, ItemsView, Iterator)
SINGLE = (str, bytes, int, float, complex, Fraction, Decimal, dt.date, dt.time, dt.timedelta)


@dataclass(frozen=True)
class Rules(Record):
    ordered: bool = False  # whether labelled rows, columns and keys have to be in the same order
    margin: float = MARGIN  # a difference this small is rounding, also beside 0


class _TooLarge(Exception):
    pass


def plain(value: Any) -> Any:
    """A copy of a result, in which sequences are lists and what cannot be compared is Opaque."""
    try:
        return _plain(value, 0, iter(range(MOST_ITEMS)))
    except _TooLarge:
        return Opaque(f"{type(value).__name__} that is too large or too deeply nested")


def _plain(value: Any, depth: int, room: Iterator[int], as_key: bool = False) -> Any:
    if next(room, None) is None or depth > DEEPEST:
        raise _TooLarge
    if value is None or type(value) in (bool, int, float, str, Opaque):
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biufcUSMm" and value.size > LONGEST_LIST:
            return np.array(value) if type(value) is np.ndarray else value.tolist()
        if value.dtype.kind in "biufU" and value.dtype != np.longdouble:
            return value.tolist()
        return _plain(_unpacked(value), depth + 1, room, as_key)
    if is_from_pandas(value):
        return _from_pandas(value, depth, room)
    if isinstance(value, Mapping):
        pairs = value.items()
        return {_plain(k, depth + 1, room, True): _plain(v, depth + 1, room) for k, v in pairs}
    if isinstance(value, set | frozenset):
        return frozenset(_plain(item, depth + 1, room, True) for item in value)
    if isinstance(value, SEQUENCES):
        items = [_plain(item, depth + 1, room, as_key) for item in value]
        return tuple(items) if as_key else items
    return value if isinstance(value, SINGLE) else Opaque(type(value).__name__)


def _unpacked(array: Any) -> Any:
    if array.dtype.kind in "Mm":  # Python's dates stop at microseconds
        return array.astype(f"{array.dtype.kind}8[us]").tolist()
    if array.dtype.kind in "fc":
        return array.astype(complex if array.dtype.kind == "c" else float).tolist()
    return array.tolist()


def _from_pandas(value: Any, depth: int, room: Iterator[int]) -> Any:
    import pandas as pd

    if isinstance(value, pd.Series | pd.DataFrame):
        return value.copy()
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _plain(_cells(value), depth + 1, room)
    if value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return value
    return Opaque(type(value).__name__)


def is_table(value: Any) -> bool:
    """A Series or a DataFrame, among plain values."""
    return is_from_pandas(value) and hasattr(type(value), "iloc")


def _cells(column: Any) -> np.ndarray:
    """Every kind of missing value is NaN."""
    import pandas as pd

    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return column.to_numpy()
    cells = np.array(column.to_numpy(dtype=object))
    cells[pd.isna(cells)] = math.nan
    return cells


def same(got: Any, want: Any, rules: Rules = Rules()) -> bool:  # noqa: B008 - it is frozen
    """For plain values. The work is bounded by the size of `want`."""
    if type(want) is float and type(got) is float:
        return got == want or _same_number(got, want, rules.margin)
    if isinstance(want, list | tuple | np.ndarray):
        return _same_sequence(got, want, rules)
    if isinstance(want, Number):
        return isinstance(got, Number) and _same_number(got, want, rules.margin)
    if isinstance(want, frozenset):
        if not (isinstance(got, frozenset) and len(got) == len(want)):
            return False
        return same(sorted(got, key=_rank), sorted(want, key=_rank), rules)
    if isinstance(want, dict) or is_table(want):
        return _same_by_label(got, want, rules)
    if isinstance(want, dt.date):
        return isinstance(got, dt.date) and _as_moment(got) == _as_moment(want)
    for kind in (str, bytes, dt.time, dt.timedelta, type(want)):
        if isinstance(want, kind):
            return isinstance(got, kind) and bool(got == want)
    return False


def _same_number(got: Any, want: Any, margin: float) -> bool:
    is_exact = [isinstance(number, int | Fraction | Decimal) for number in (got, want)]
    try:
        if got == want:
            return True
        if all(is_exact) and not (isinstance(got, Decimal) or isinstance(want, Decimal)):
            return False
        a, b = complex(got), complex(want)
    except (ArithmeticError, ValueError):  # too large for a float, or a signalling NaN
        return False
    if cmath.isnan(a) or cmath.isnan(b):
        return cmath.isnan(a) and cmath.isnan(b)
    if isinstance(want, Fraction | Decimal):
        return cmath.isclose(a, b, rel_tol=1e-13)
    is_close = cmath.isclose(a, b, rel_tol=RELATIVE, abs_tol=margin)
    # A count that is one off is wrong, however large it is.
    return is_close and (not is_exact[1] or abs(a - b) < max(0.5, 1e-13 * abs(b)))


def _same_sequence(got: Any, want: Any, rules: Rules) -> bool:
    if _is_flat(want) and _is_flat(got) and got == want:  # settles most right answers at once
        return True
    if is_table(got) and len(got) == len(want):  # no labels were asked for
        got = plain(_cells(got) if got.ndim == 1 else got.to_numpy())
    if not isinstance(got, list | tuple | np.ndarray) or shape(got, 1) != shape(want, 1):
        return False
    if isinstance(got, np.ndarray) and isinstance(want, np.ndarray):
        if got.shape != want.shape:
            return False
        if want.dtype.kind in "fc" and got.dtype.kind in "biufc":
            return bool(np.allclose(got, want, RELATIVE, rules.margin, equal_nan=True))
        if want.dtype.kind == got.dtype.kind != "O" and np.array_equal(got, want):
            return True
    if isinstance(got, np.ndarray) or isinstance(want, np.ndarray):
        got, want = (map(plain, v) if isinstance(v, np.ndarray) else v for v in (got, want))
    return all(same(item, wanted, rules) for item, wanted in zip(got, want, strict=True))


def _is_flat(value: Any) -> bool:
    return type(value) is list and SIMPLE.issuperset(map(type, value))


def _same_by_label(got: Any, want: Any, rules: Rules) -> bool:
    if isinstance(got, list | np.ndarray) and is_table(want) and _is_numbered(want):
        return _same_sequence(got, plain(want.to_numpy()), rules)
    if not (isinstance(got, dict) or is_table(got)) or len(got) != len(want):
        return False
    if getattr(got, "shape", ())[1:] != getattr(want, "shape", ())[1:]:
        return False
    theirs, ours = (_labelled_columns(value, rules) for value in (got, want))
    return all(same(part, wanted, rules) for part, wanted in zip(theirs, ours, strict=True))


def _is_numbered(table: Any) -> bool:
    """Its labels are only positions, so an array says as much."""
    return all(axis.tolist() == list(range(len(axis))) for axis in table.axes)


def _labelled_columns(value: Any, rules: Rules) -> list[Any]:
    """The column titles, the row labels, and each column; sorted by label unless order counts."""
    titles: list[Any]
    columns: list[Any]
    if isinstance(value, dict):
        titles, labels, columns = [], list(value), [list(value.values())]
    elif value.ndim == 1:
        titles, labels, columns = [], _labels(value.index), [_cells(value)]
    else:
        titles, labels = _labels(value.columns), _labels(value.index)
        columns = [_cells(column) for _, column in value.items()]
    if rules.ordered:
        return [titles, labels, *columns]
    across = sorted(range(len(titles)), key=lambda n: _rank(titles[n]))
    titles, columns = [titles[n] for n in across], [columns[n] for n in across] or columns
    ranks = list(map(_rank, labels))
    if len(set(ranks)) < len(ranks):  # rows that share a label are told apart by what they hold
        ranks = [(rank, *(_rank(plain(c[n])) for c in columns)) for n, rank in enumerate(ranks)]
    down = sorted(range(len(labels)), key=ranks.__getitem__)
    rows = [c[down] if isinstance(c, np.ndarray) else [c[n] for n in down] for c in columns]
    return [titles, [labels[n] for n in down], *rows]


def _labels(index: Any) -> list[Any]:
    cells = _cells(index)
    return cells.tolist() if cells.dtype != object else list(map(plain, cells))


def _rank(value: Any) -> tuple[Any, ...]:
    """Sorts any plain values, so that those which are the same get the same place."""
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return 0, value if isinstance(value, int) else round(value, 9), 0
    if isinstance(value, Number):
        with contextlib.suppress(ArithmeticError, ValueError):
            if cmath.isfinite(number := complex(value)):
                return 0, round(number.real, 9), round(number.imag, 9)
    if isinstance(value, list | tuple):
        return 1, *map(_rank, value)
    if isinstance(value, frozenset):
        return 2, *sorted(map(_rank, value))
    if isinstance(value, dt.date):
        moment = _as_moment(value)
        return 3, moment.replace(tzinfo=moment.tzinfo or dt.UTC)
    if isinstance(value, dt.timedelta):
        return 4, value
    return (5, value) if isinstance(value, str) else (6, str(value))


def _as_moment(day: dt.date) -> dt.datetime:
    return day if isinstance(day, dt.datetime) else dt.datetime.combine(day, dt.time())


def shape(value: Any, deepest: int = DEEPEST) -> tuple[int, ...]:
    """Like np.shape, but stops at the level where the parts differ."""
    if isinstance(value, np.ndarray) or is_table(value):
        return value.shape[:deepest]
    if not isinstance(value, list | tuple):
        return ()
    parts = {shape(part, deepest - 1) for part in value} if deepest > 1 else set()
    return (len(value), *parts.pop()) if len(parts) == 1 else (len(value),)


def parts_of(value: Any) -> Iterator[Any]:
    """The single values and the arrays of numbers in a plain value, labels included."""
    if is_table(value):
        value = _labelled_columns(value, Rules(ordered=True))
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(map(plain, value))
    if isinstance(value, list | tuple | frozenset):
        for item in value:
            yield from parts_of(item)
    else:
        yield value


def margin_for(results: list[Any]) -> float:
    """Results that are all tiny, as in physics, must not pass for 0."""
    sizes = [0.0]
    for part in parts_of(results):
        if isinstance(part, float | complex):
            sizes.append(abs(part) if cmath.isfinite(part) else 0)
        elif isinstance(part, np.ndarray) and part.dtype.kind in "fc":
            sizes.append(float(np.abs(part[np.isfinite(part)]).max(initial=0)))
    return MARGIN * min(1, max(sizes) or 1)
