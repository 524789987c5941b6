"""Small herds and centroids, on which the k-means tasks are tried."""

import numpy as np

from utils.tasks import Array, Random

# The four deer and two centroids that the lesson works by hand.
DEER = np.array([[1.0, 1.0], [1.0, 3.0], [4.0, 5.0], [8.0, 5.0]])
CENTROIDS = np.array([[1.0, 1.0], [4.0, 5.0]])

# From its first three deer, k-means takes several rounds to sort this one out.
STRAGGLERS = np.array(
    [[0.0, 1.0], [1.0, 0.0], [2.4, 2.0], [5.0, 3.0], [6.0, 5.5], [12.0, 7.0], [13.0, 9.0]]
)

LIBRARIES = ("sklearn", "scipy.vq", "scipy.kmeans", "scipy.kmeans2")


def herd_and_centroids(rng: Random) -> tuple[Array, Array]:
    """Drawn from continuous distributions, so that no deer is equally near two centroids."""
    features, k = rng.choice([2, 2, 3, 4]), rng.integers(2, 6)
    scale = 10.0 ** rng.integers(-1, 3)
    X = rng.normal(0, scale, (rng.integers(12, 25), features))
    return X, rng.normal(0, scale, (k, features))
