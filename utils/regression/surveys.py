"""Small surveys and curves, on which the regression tasks are tried."""

import numpy as np

from utils.tasks import Arguments, Array, Random

# The table that the lesson works by hand. The curve's errors are 4, -6 and 5.
DISTANCES, EATEN = np.array([0.0, 1.0, 2.0]), np.array([66.0, 46.0, 25.0])
CURVE = np.array([10.0, -40.0, 70.0])

EXAMPLES = [
    (DISTANCES, EATEN, CURVE),
    (np.array([0.5, 3.0]), np.array([7.0, 2.5]), np.array([2.0, -1.0, 0.5])),
    (np.array([1.0, 2.0, 4.0, 0.5]), np.array([3.0, 1.0, 0.0, 9.0]), np.array([-1.0, 3.0, 2.0])),
]


def survey(rng: Random) -> tuple[Array, Array]:
    gardens = rng.choice([2, 3, 5, 8, 13])
    return rng.uniform(0, 3, gardens), rng.uniform(0, 100, gardens)


def survey_and_curve(rng: Random) -> Arguments:
    """The curve is often below 0 or above 100, so that an answer which clips it is noticed."""
    return *survey(rng), rng.normal([0, 0, 50], [15, 30, 40])
