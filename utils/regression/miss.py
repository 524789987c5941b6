"""The first cost: the sum of the absolute errors."""

import numpy as np

from utils.regression import curve
from utils.regression.curve import predict
from utils.regression.surveys import EXAMPLES, survey_and_curve
from utils.tasks import Array, Task


def total_miss(x: Array, y: Array, params: Array) -> float:
    return np.sum(np.abs(predict(x, params) - y))


task = Task("deer-miss", total_miss, EXAMPLES, survey_and_curve, count=6, uses=[curve.task])


@task.mistake(
    "errors cancel",
    "Your misses above and below the curve cancel out. A length is never negative.",
)
def signed(x: Array, y: Array, params: Array) -> float:
    return np.sum(predict(x, params) - y)


@task.mistake(
    "absolute value taken too late",
    "You add the errors and then drop the sign, but by then they have cancelled. "
    "Drop each sign first.",
)
def absolute_of_sum(x: Array, y: Array, params: Array) -> float:
    return np.abs(np.sum(predict(x, params) - y))


@task.mistake(
    "absolute value taken too early",
    "You drop the signs before subtracting, so a difference can still be negative.",
)
def difference_of_absolutes(x: Array, y: Array, params: Array) -> float:
    return np.sum(np.abs(predict(x, params)) - np.abs(y))


@task.mistake("misses averaged", "That is the average miss. This task asks for the total.")
def averaged(x: Array, y: Array, params: Array) -> float:
    return np.mean(np.abs(predict(x, params) - y))


@task.mistake(
    "misses not added", "These are the lengths of the dotted lines. Now make one number of them."
)
def lengths(x: Array, y: Array, params: Array) -> Array:
    return np.abs(predict(x, params) - y)


@task.mistake(
    "misses squared", "You are a task ahead: no squares yet. Add up the plain lengths of the lines."
)
def squared(x: Array, y: Array, params: Array) -> float:
    return np.sum((predict(x, params) - y) ** 2)


@task.mistake(
    "prediction compared with x",
    "You subtract kilometres from percentages. Which argument holds what was really eaten?",
)
def against_x(x: Array, y: Array, params: Array) -> float:
    return np.sum(np.abs(predict(x, params) - x))


@task.also_right
def with_loop(x: Array, y: Array, params: Array) -> float:
    return sum(abs(truth - guess) for truth, guess in zip(y, predict(x, params), strict=True))


@task.also_right
def with_norm(x: Array, y: Array, params: Array) -> float:
    return float(np.linalg.norm(y - np.polyval(params, x), 1))
