"""The cost that the lesson minimises: the mean squared error."""

import numpy as np

from utils.regression import curve
from utils.regression.curve import predict
from utils.regression.surveys import EXAMPLES, survey_and_curve
from utils.tasks import Array, Task


def cost(x: Array, y: Array, params: Array) -> float:
    return np.mean((predict(x, params) - y) ** 2)


task = Task("deer-cost", cost, EXAMPLES, survey_and_curve, count=6, uses=[curve.task])


@task.mistake(
    "errors not squared",
    "That is the average error, in which too high and too low cancel. Square each error first.",
)
def unsquared(x: Array, y: Array, params: Array) -> float:
    return np.mean(predict(x, params) - y)


@task.mistake(
    "absolute errors in the cost",
    "That is the average length of the lines. Here each line counts by its square.",
)
def absolute(x: Array, y: Array, params: Array) -> float:
    return np.mean(np.abs(predict(x, params) - y))


@task.mistake(
    "sum for mean in the cost",
    "That is the total of the squares, which grows with every garden added. We want their mean.",
)
def summed(x: Array, y: Array, params: Array) -> float:
    return np.sum((predict(x, params) - y) ** 2)


@task.mistake(
    "averaged before squaring",
    "You square the average, after the errors have cancelled. Check where your brackets close.",
)
def square_of_mean(x: Array, y: Array, params: Array) -> float:
    return np.mean(predict(x, params) - y) ** 2


@task.mistake(
    "only y squared",
    "`**` is done before `-`, so only `y` gets squared. Brackets will make it the whole error.",
)
def squares_y(x: Array, y: Array, params: Array) -> float:
    return np.mean(predict(x, params) - y**2)


@task.mistake(
    "difference of squares",
    "You square the prediction and the truth separately. It is their difference that is squared.",
)
def squares_both(x: Array, y: Array, params: Array) -> float:
    return np.mean(predict(x, params) ** 2 - y**2)


@task.mistake("errors doubled", "Your errors are doubled, not squared: `*2` needs a second star.")
def doubled(x: Array, y: Array, params: Array) -> float:
    return np.mean((predict(x, params) - y) * 2)


@task.mistake(
    "root of the cost", "That is the square root of the cost. It is useful later, but not here."
)
def rooted(x: Array, y: Array, params: Array) -> float:
    return np.sqrt(np.mean((predict(x, params) - y) ** 2))


@task.mistake(
    "cost halved", "Yours is half of ours. Some books divide by 2n; this lesson divides by n."
)
def halved(x: Array, y: Array, params: Array) -> float:
    return np.mean((predict(x, params) - y) ** 2) / 2


@task.mistake("squares not averaged", "You return one square per garden. A cost is one number.")
def squares(x: Array, y: Array, params: Array) -> Array:
    return (predict(x, params) - y) ** 2


@task.also_right
def with_dot(x: Array, y: Array, params: Array) -> float:
    residuals = y - predict(x, params)
    return float(residuals @ residuals / len(y))


@task.also_right
def with_loop(x: Array, y: Array, params: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += (params[0] * x[i] * x[i] + params[1] * x[i] + params[2] - y[i]) ** 2
    return total / len(x)
