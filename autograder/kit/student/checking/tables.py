"""How pandas' values travel, with their labels and types. pandas is imported once one turns up."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def take_apart(value: Any) -> tuple[str, list[Any]] | None:
    import pandas as pd

    match value:
        case pd.DataFrame():
            columns = [_column(column) for _, column in value.items()]
            return "pandas frame", [columns, value.index, value.columns]
        case pd.Series():
            return "pandas series", [_column(value), value.index, value.name]
        case pd.RangeIndex():
            return "pandas range", [value.start, value.stop, value.step, value.name]
        case pd.MultiIndex():
            return "pandas levels", [[value.get_level_values(n) for n in range(value.nlevels)]]
        case pd.Index():
            is_regular = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
            step = value.freqstr if is_regular else None
            return "pandas index", [_column(value), value.name, step]
        case pd.Categorical():
            return "pandas categories", [value.codes, value.categories, bool(value.ordered)]
        case pd.arrays.NumpyExtensionArray() if type(value) is pd.arrays.NumpyExtensionArray:
            return "pandas array", [value.to_numpy(), None]
        case pd.api.extensions.ExtensionArray():
            return "pandas array", [list(value), str(value.dtype)]
        case pd.Timestamp():
            return "pandas moment", [value.to_datetime64(), str(value.tz) if value.tz else None]
        case pd.Timedelta():
            return "pandas duration", [value.to_timedelta64()]
        case pd.Period():
            return "pandas period", [value.ordinal, value.freqstr]
        case pd.Interval():
            return "pandas interval", [value.left, value.right, value.closed]
    if value is pd.NA or value is pd.NaT:
        return "pandas missing", [value is pd.NaT]
    return None


def _column(values: Any) -> Any:
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


@functools.cache
def builders() -> dict[str, Callable[..., Any]]:
    import pandas as pd

    def frame(columns: list[Any], index: Any, titles: Any) -> pd.DataFrame:
        numbered = {n: pd.Series(column, dtype=column.dtype) for n, column in enumerate(columns)}
        table = pd.DataFrame(numbered, index=pd.RangeIndex(len(index)))
        table.index, table.columns = index, titles
        return table

    def labels(values: Any, name: Any, step: str | None) -> pd.Index:
        index = pd.Index(values, values.dtype, name=name, tupleize_cols=False)
        return type(index)(index, freq=step) if step else index

    def moment(utc: np.datetime64, zone: str | None) -> pd.Timestamp:
        return pd.Timestamp(utc, tz="UTC").tz_convert(zone) if zone else pd.Timestamp(utc)

    return {
        "pandas frame": frame,
        "pandas series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
        "pandas range": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
        "pandas levels": pd.MultiIndex.from_arrays,
        "pandas index": labels,
        "pandas categories": pd.Categorical.from_codes,
        "pandas array": pd.array,
        "pandas moment": moment,
        "pandas duration": pd.Timedelta,
        "pandas period": lambda ordinal, step: pd.Period(ordinal=ordinal, freq=step),
        "pandas interval": pd.Interval,
        "pandas missing": lambda is_time: pd.NaT if is_time else pd.NA,
    }
