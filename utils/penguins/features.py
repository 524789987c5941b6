"""Putting features on one scale, and building a new one."""

import numpy as np

from utils.tasks import Arguments, Array, Random, Task


def standardise(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean(axis=0)) / X_train.std(axis=0)


def two_tables(rng: Random) -> Arguments:
    units = 10.0 ** rng.integers(-1, 4, rng.integers(1, 6))
    sizes = rng.integers(6, 12), rng.choice([1, 3, 7])
    return tuple(rng.normal(3, 1, (rows, len(units))) * units for rows in sizes)


scaled = Task(
    "penguins-scale",
    standardise,
    examples=[
        (np.array([[38.0, 3000], [42, 4000]]), np.array([[44.0, 3250], [40, 5000], [39, 3500]])),
        (np.array([[1.0, 0, 5], [1, 4, 6], [4, 8, 13], [10, 0, 4]]), np.array([[7.0, 1, 7]])),
        (np.array([[180, 3000], [200, 4000]]), np.array([[195, 3750]])),  # as they are measured
    ],
    inputs=two_tables,
    count=8,
)


@scaled.mistake(
    "new data scaled by its own statistics",
    "You take the mean and spread from `X_new`, so a penguin's numbers depend on who was "
    "measured with it. The ruler must come from the training set.",
)
def own_statistics(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_new.mean(axis=0)) / X_new.std(axis=0)


@scaled.mistake(
    "statistics from both sets",
    "You pool the two tables, so the new penguins help to make the ruler. That is a leak.",
)
def pooled(X_train: Array, X_new: Array) -> Array:
    both = np.vstack([X_train, X_new])
    return (X_new - both.mean(axis=0)) / both.std(axis=0)


@scaled.mistake(
    "spread taken from the new data",
    "Your means come from the training set, but your standard deviations do not.",
)
def own_spread(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean(axis=0)) / X_new.std(axis=0)


@scaled.mistake(
    "training set returned", "That is the training set, scaled. It only lends its ruler to `X_new`."
)
def wrong_table(X_train: Array, X_new: Array) -> Array:
    return (X_train - X_train.mean(axis=0)) / X_train.std(axis=0)


@scaled.mistake(
    "one ruler for all columns",
    "You use one mean and one spread for the whole table, mixing grams with millimetres. "
    "Each column needs its own: give an `axis`.",
)
def no_axis(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean()) / X_train.std()


@scaled.mistake(
    "statistics per penguin",
    "You get a mean for each penguin, across its features. We want one for each feature.",
)
def wrong_axis(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean(axis=1)) / X_train.std(axis=1)


@scaled.mistake(
    "divided by the variance", "You divide by the variance, the square of the standard deviation."
)
def variance(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean(axis=0)) / X_train.var(axis=0)


@scaled.mistake(
    "divided before subtracting",
    "Python divides before it subtracts, so only the mean gets divided. Add brackets.",
)
def no_brackets(X_train: Array, X_new: Array) -> Array:
    return X_new - X_train.mean(axis=0) / X_train.std(axis=0)


@scaled.mistake(
    "centred but not scaled", "The columns are centred, but grams are still grams. One more step."
)
def centred(X_train: Array, X_new: Array) -> Array:
    return X_new - X_train.mean(axis=0)


@scaled.mistake(
    "scaled but not centred", "The spread is right, but an average penguin should come out as 0."
)
def divided(X_train: Array, X_new: Array) -> Array:
    return X_new / X_train.std(axis=0)


@scaled.mistake(
    "standard deviation with n − 1",
    "Close: your standard deviation divides by n − 1. Here we divide by n, as `np.std` does.",
)
def sample_spread(X_train: Array, X_new: Array) -> Array:
    return (X_new - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)


@scaled.also_right
def by_column(X_train: Array, X_new: Array) -> Array:
    from statistics import fmean, pstdev

    result = np.empty(X_new.shape)
    for j, column in enumerate(X_train.T.tolist()):
        result[:, j] = (X_new[:, j] - fmean(column)) / pstdev(column)
    return result


@scaled.also_right
def from_the_formula(X_train: Array, X_new: Array) -> list[Array]:
    mean = sum(X_train) / len(X_train)
    spread = (sum((row - mean) ** 2 for row in X_train) / len(X_train)) ** 0.5
    return [(row - mean) / spread for row in X_new]


# A new feature


def add_bill_shape(X: Array) -> Array:
    return np.column_stack([X, X[:, 0] / X[:, 1]])


def measurements(rng: Random) -> Arguments:
    return (rng.uniform(10, 60, (rng.choice([1, 3, 4, 9]), rng.integers(2, 6))),)


bill_shape = Task(
    "penguins-feature",
    add_bill_shape,
    examples=[
        (np.array([[40.0, 20, 190], [45, 15, 215]]),),
        (np.array([[36.0, 18], [50, 20], [49, 14]]),),
    ],
    inputs=measurements,
    count=8,
)


@bill_shape.mistake(
    "ratio upside down", "That is depth over length. A long, slim bill should get a large number."
)
def upside_down(X: Array) -> Array:
    return np.column_stack([X, X[:, 1] / X[:, 0]])


@bill_shape.mistake(
    "new feature returned alone", "That is the new column. Now attach it to the old ones."
)
def alone(X: Array) -> Array:
    return X[:, 0] / X[:, 1]


@bill_shape.mistake(
    "new feature put first",
    "The new column should come last, so that the others keep their places.",
)
def in_front(X: Array) -> Array:
    return np.column_stack([X[:, 0] / X[:, 1], X])


@bill_shape.mistake(
    "rows divided instead of columns",
    "You divide one penguin by another. A lone index picks a row; we need two columns.",
)
def rows(X: Array) -> Array:
    return np.column_stack([X, X[0] / X[1]])


@bill_shape.mistake(
    "columns counted from 1", "You are one column too far to the right. The first is column 0."
)
def from_one(X: Array) -> Array:
    return np.column_stack([X, X[:, 1] / X[:, 2]])


@bill_shape.mistake("ratio rounded down", "`//` throws away the decimals. Divide with one slash.")
def floored(X: Array) -> Array:
    return np.column_stack([X, X[:, 0] // X[:, 1]])


@bill_shape.mistake(
    "table flattened by np.append",
    "`np.append` pours everything into one long line. Use the tool that sets columns side by side.",
)
def appended(X: Array) -> Array:
    return np.append(X, X[:, 0] / X[:, 1])


@bill_shape.mistake(
    "other features lost", "Only the bill is left in your table. Keep every column of `X`."
)
def bill_only(X: Array) -> Array:
    return np.column_stack([X[:, 0], X[:, 1], X[:, 0] / X[:, 1]])


@bill_shape.also_right
def with_lists(X: Array) -> list[list[float]]:
    return [[*row, row[0] / row[1]] for row in X]


@bill_shape.also_right
def with_hstack(X: Array) -> Array:
    return np.hstack([X, X[:, :1] / X[:, 1:2]])
