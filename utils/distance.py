"""Euclidean distance. Every task that measures a distance goes through this module."""

import numpy as np

from utils.tasks import Arguments, Array, Random, Task


def euclidean_distances(X: Array, x: Array) -> Array:
    """The distance from each row of X to the point x."""
    return np.sqrt(np.sum((X - x) ** 2, axis=1))


def points(rng: Random) -> Arguments:
    rows, columns = rng.choice([1, 3, 4, 7, 12, 40]), rng.integers(1, 6)
    scale = 10.0 ** rng.integers(-2, 4)
    X, x = rng.normal(0, scale, (rows, columns)), rng.normal(0, scale, columns)
    if rng.random() < 0.4:
        # A point at no distance must not be dropped or divided by. With few binary digits, every
        # right formula gives exactly 0 for it.
        X[-1] = x = np.round(x * 64) / 64
    return X, x


euclidean = Task(
    "d-distance",
    euclidean_distances,
    examples=[
        # The difference (3, -4) tells 5 from 25, 7, 4 and 1.
        (np.array([[47.0, 8.0], [44.0, 12.0], [50.0, 20.0]]), np.array([44.0, 12.0])),
        (np.array([[1.0, -2.0, 2.0], [2.0, 3.0, -6.0]]), np.zeros(3)),
        (np.array([[0.5, 4.0], [-2.0, 1.5]]), np.array([1.0, 2.5])),
    ],
    inputs=points,
    forbidden=("sklearn", "scipy"),  # later lessons hand out SciPy's version
)


@euclidean.mistake(
    "no square root",
    "Your distances are the squares of the right ones. Which last step is missing?",
)
def no_root(X: Array, x: Array) -> Array:
    return np.sum((X - x) ** 2, axis=1)


@euclidean.mistake(
    "Manhattan distance",
    "This is the way along the two short sides of the triangle, not straight across. "
    "Square each difference, add the squares, and only then take the root.",
)
def manhattan(X: Array, x: Array) -> Array:
    return np.sum(np.abs(X - x), axis=1)


@euclidean.mistake(
    "largest difference only",
    "Only the largest difference counts in your distance. Every feature should add its share.",
)
def chebyshev(X: Array, x: Array) -> Array:
    return np.max(np.abs(X - x), axis=1)


@euclidean.mistake(
    "summed before squaring",
    "You add the differences and then square, so a positive and a negative one cancel. "
    "Which should come first?",
)
def sum_first(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum(X - x, axis=1) ** 2)


@euclidean.mistake(
    "mean instead of sum",
    "Your distances are all too short by the same factor: you average the squares. Add them up.",
)
def mean_of_squares(X: Array, x: Array) -> Array:
    return np.sqrt(np.mean((X - x) ** 2, axis=1))


@euclidean.mistake(
    "summed down the columns",
    "You get one number per feature, but we want one per row. Which axis runs along a row?",
)
def wrong_axis(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum((X - x) ** 2, axis=0))


@euclidean.mistake(
    "summed everything",
    "You get one number for the whole table, but we want one per row. Give `np.sum` an `axis`.",
)
def no_axis(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum((X - x) ** 2))


@euclidean.mistake("^ for power", "In Python `^` is not a power. To square, write `**2`.")
def caret(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum((X - x) ^ 2, axis=1))


@euclidean.mistake(
    "doubled instead of squared",
    "One star doubles the differences. It takes two, `**2`, to square.",
)
def doubled(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum((X - x) * 2, axis=1))


@euclidean.mistake(
    "exactly two features assumed",
    "That works for two features, but X may have any number of columns. "
    "Let `np.sum` add them, instead of picking columns 0 and 1.",
)
def two_columns(X: Array, x: Array) -> Array:
    return np.sqrt((X[:, 0] - x[0]) ** 2 + (X[:, 1] - x[1]) ** 2)


@euclidean.mistake(
    "squared before subtracting",
    "You subtract the squares. Pythagoras squares the differences: subtract first.",
)
def difference_of_squares(X: Array, x: Array) -> Array:
    return np.sqrt(np.sum(X**2 - x**2, axis=1))


@euclidean.also_right
def with_norm(X: Array, x: Array) -> Array:
    return np.linalg.norm(X - x, axis=1)


@euclidean.also_right
def with_einsum(X: Array, x: Array) -> Array:
    return np.einsum("ij,ij->i", x - X, x - X) ** 0.5


@euclidean.also_right
def with_loops(X: Array, x: Array) -> list[float]:
    return [sum((a - b) ** 2 for a, b in zip(row, x, strict=True)) ** 0.5 for row in X]
