"""Starting from k random deer."""

import numpy as np

from course.kmeans.starts import describe_starts
from utils.kmeans.herds import DEER, LIBRARIES, STRAGGLERS
from utils.tasks import Arguments, Array, Random, Task


def pick_start(X: Array, k: int, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return X[rng.choice(len(X), k, replace=False)]


def small_herd(rng: Random) -> Arguments:
    """k is most of the herd, so that a few seeds show a deer picked twice, or never."""
    k = int(rng.integers(3, 7))
    return rng.normal(0, 5, (k + 2, rng.integers(2, 5))), k, int(rng.integers(1000))


task = Task(
    "herd-start",
    pick_start,
    examples=[(DEER, 3, 0), (STRAGGLERS, 5, 1)],
    inputs=small_herd,
    count=3,
    forbidden=LIBRARIES,
    probe=describe_starts,
)


@task.mistake(
    "same deer picked twice",
    "With some seeds you pick one deer twice, and twin centroids waste a cluster. "
    "What stopped the raffle from drawing a ticket again?",
)
def with_replacement(X: Array, k: int, seed: int) -> Array:
    return X[np.random.default_rng(seed).choice(len(X), k)]


@task.mistake(
    "row numbers returned",
    "That is not a table with one row per deer. Which rows of `X` did you draw?",
)
def numbers(X: Array, k: int, seed: int) -> Array:
    return np.random.default_rng(seed).choice(len(X), k, replace=False)


@task.mistake(
    "start is not random",
    "You pick the same deer whatever the seed is, so a bad start could never be escaped. "
    "Draw them with a generator made from `seed`.",
)
def first_rows(X: Array, k: int, seed: int) -> Array:
    return X[:k]


@task.mistake(
    "some deer never picked",
    "Some deer never get a chance. There should be a ticket for every row of `X`.",
)
def few_tickets(X: Array, k: int, seed: int) -> Array:
    return X[np.random.default_rng(seed).choice(k, k, replace=False)]


@task.mistake(
    "seed ignored",
    "The same seed should give the same start, so that a run can be repeated. "
    "Does `seed` reach the generator that you draw with?",
)
def unseeded(X: Array, k: int, seed: int) -> Array:
    return X[np.random.default_rng().choice(len(X), k, replace=False)]


@task.mistake(
    "random spots instead of deer",
    "Your centroids are not rows of `X`, and may be far from any deer. Pick whole, real deer.",
)
def anywhere(X: Array, k: int, seed: int) -> Array:
    return np.random.default_rng(seed).uniform(X.min(axis=0), X.max(axis=0), (k, X.shape[1]))


@task.mistake(
    "wrong number of centroids", "You return a table, but it should have exactly `k` rows."
)
def whole_herd(X: Array, k: int, seed: int) -> Array:
    return np.random.default_rng(seed).permutation(X)


@task.mistake(
    "herd shuffled in place",
    "Your function changes the caller's `X`, as `shuffle` does. Leave the herd as it is, "
    "and draw row numbers instead.",
)
def shuffled(X: Array, k: int, seed: int) -> Array:
    np.random.default_rng(seed).shuffle(X)
    return X[:k]


@task.also_right
def with_permutation(X: Array, k: int, seed: int) -> Array:
    return np.random.default_rng(seed).permutation(X)[-k:]


@task.also_right
def with_standard_library(X: Array, k: int, seed: int) -> list[list[float]]:
    import random

    return random.Random(seed).sample(X.tolist(), k)
