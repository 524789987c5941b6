"""Dropping the rows that lack a measurement."""

import numpy as np

from utils.tasks import Arguments, Array, Random, Task


def drop_incomplete(X: Array, y: Array) -> tuple[Array, Array]:
    complete = ~np.isnan(X).any(axis=1)
    return X[complete], y[complete]


def table_with_holes(rng: Random) -> Arguments:
    """Zeros and negative numbers are measurements like any other."""
    X = rng.integers(-3, 9, (rng.integers(5, 12), rng.integers(1, 6))) / 2
    X[1:][rng.random(X[1:].shape) < rng.choice([0, 0.15, 0.3])] = np.nan
    return rng.permutation(X), rng.integers(3, size=len(X))


complete_rows = Task(
    "penguins-missing",
    drop_incomplete,
    examples=[
        (np.array([[39.0, 18.0], [46.0, np.nan], [50.0, 15.0]]), np.array([0, 1, 2])),
        (np.array([[np.nan, np.nan], [np.nan, 17.0], [41.0, 0.0]]), np.array([2, 0, 1])),
        (np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]), np.array([1, 0])),
        (np.array([[1.0, 2.0, np.nan], [4.0, -5.0, 6.0]]), np.array([1, 0])),
    ],
    inputs=table_with_holes,
)


@complete_rows.mistake(
    "compared with nan",
    "No row is dropped. `nan` is equal to nothing, not even to itself, so `==` cannot find it.",
)
def equals_nan(X: Array, y: Array) -> tuple[Array, Array]:
    complete = ~np.any(np.nan == X, axis=1)
    return X[complete], y[complete]


@complete_rows.mistake(
    "only empty rows dropped",
    "You drop a row only if all of it is missing. One hole is enough to spoil a distance.",
)
def all_missing(X: Array, y: Array) -> tuple[Array, Array]:
    complete = ~np.isnan(X).all(axis=1)
    return X[complete], y[complete]


@complete_rows.mistake(
    "incomplete rows kept", "You keep just the rows with holes. A mask keeps where it is True."
)
def inverted(X: Array, y: Array) -> tuple[Array, Array]:
    holes = np.isnan(X).any(axis=1)
    return X[holes], y[holes]


@complete_rows.mistake(
    "labels not dropped with their rows",
    "The table is right, but `y` still has all its labels, so the two no longer line up.",
)
def labels_stay(X: Array, y: Array) -> tuple[Array, Array]:
    return X[~np.isnan(X).any(axis=1)], y


@complete_rows.mistake(
    "holes sought per column",
    "Your mask has an entry for each column, but you need one for each row. Check `axis`.",
)
def wrong_axis(X: Array, y: Array) -> tuple[Array, Array]:
    complete = ~np.isnan(X).any(axis=0)
    return X[complete], y[complete]


@complete_rows.mistake(
    "first column checked only", "You look for holes in the first column. They can be in any."
)
def first_column(X: Array, y: Array) -> tuple[Array, Array]:
    complete = ~np.isnan(X[:, 0])
    return X[complete], y[complete]


@complete_rows.mistake(
    "holes filled with zeros",
    "You fill the holes with 0, which invents a penguin with no bill. Leave the row out.",
)
def zeros(X: Array, y: Array) -> tuple[Array, Array]:
    return np.nan_to_num(X), y


@complete_rows.mistake(
    "labels not returned", "The table is right. Return its labels too, after a comma."
)
def table_only(X: Array, y: Array) -> Array:
    return X[~np.isnan(X).any(axis=1)]


@complete_rows.also_right
def with_lists(X: Array, y: Array) -> tuple[list[Array], list[int]]:
    rows = [i for i, row in enumerate(X) if all(value == value for value in row)]
    return [X[i] for i in rows], [y[i] for i in rows]


@complete_rows.also_right
def from_totals(X: Array, y: Array) -> tuple[Array, Array]:
    spoilt = np.flatnonzero(np.isnan(X.sum(axis=1)))
    return np.delete(X, spoilt, axis=0), np.delete(y, spoilt)
