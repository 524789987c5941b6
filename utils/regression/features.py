"""The table of features for a model that also knows of fences and dogs."""

import numpy as np

from utils.tasks import Arguments, Array, Random, Task


def feature_table(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x**2, x, fence, dog])


def gardens(rng: Random) -> Arguments:
    count = rng.choice([1, 2, 4, 7, 12])
    return rng.uniform(0, 3, count), rng.integers(2, size=count), rng.integers(2, size=count)


task = Task(
    "deer-features",
    feature_table,
    examples=[
        (np.array([0.5, 3.0]), np.array([1, 0]), np.array([0, 1])),
        (np.array([2.0, 1.5, 0.1]), np.array([1, 1, 0]), np.array([1, 0, 0])),
    ],
    inputs=gardens,
)


@task.mistake(
    "features in rows",
    "Your table lies on its side, with a row for each feature. Each garden needs a row.",
)
def transposed(x: Array, fence: Array, dog: Array) -> Array:
    return np.array([x**2, x, fence, dog])


@task.mistake(
    "features joined end to end",
    "You have joined the features into one long line. Stand them side by side, as columns.",
)
def joined(x: Array, fence: Array, dog: Array) -> Array:
    return np.concatenate([x**2, x, fence, dog])


@task.mistake(
    "squared column missing",
    "With these three columns the model can draw only straight lines. Which one lets it bend?",
)
def no_square(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x, fence, dog])


@task.mistake(
    "plain distance missing",
    "The squared distance does not replace the distance: `a` needs one and `b` the other.",
)
def no_distance(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x**2, fence, dog])


@task.mistake(
    "distance columns swapped",
    "The right columns, but the first two have changed places. Follow the order of the formula.",
)
def square_second(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x, x**2, fence, dog])


@task.mistake(
    "fence and dog swapped", "The dog is in the fence's column, and the fence in the dog's."
)
def dog_first(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x**2, x, dog, fence])


@task.mistake(
    "distance column doubled", "Your first column is twice the distance. It should be its square."
)
def doubled(x: Array, fence: Array, dog: Array) -> Array:
    return np.column_stack([x * 2, x, fence, dog])


@task.also_right
def row_by_row(x: Array, fence: Array, dog: Array) -> list[list[float]]:
    return [[x[i] * x[i], x[i], fence[i], dog[i]] for i in range(len(x))]


@task.also_right
def turned(x: Array, fence: Array, dog: Array) -> Array:
    return np.vstack([np.square(x), x, fence == 1, dog == 1]).T
