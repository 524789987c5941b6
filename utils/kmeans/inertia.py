"""Inertia, the cost that k-means lowers."""

import numpy as np

from utils.distance import euclidean_distances
from utils.kmeans.assign import assign
from utils.kmeans.herds import DEER, LIBRARIES, herd_and_centroids
from utils.tasks import Arguments, Array, Random, Task


def inertia(X: Array, labels: Array, centroids: Array) -> float:
    return sum(np.sum(euclidean_distances(X[labels == j], c) ** 2) for j, c in enumerate(centroids))


def clustering(rng: Random) -> Arguments:
    """Labels are by the nearest centroid, so an answer may also find that for itself."""
    X, centroids = herd_and_centroids(rng)
    return X, assign(X, centroids), centroids


task = Task(
    "herd-inertia",
    inertia,
    examples=[
        (DEER, np.array([0, 0, 1, 1]), np.array([[1.0, 2.0], [6.0, 5.0]])),
        (DEER, np.array([2, 2, 2, 0]), np.array([[9.0, 7.0], [20.0, 30.0], [2.0, 2.0]])),
    ],
    inputs=clustering,
    forbidden=LIBRARIES,
)


@task.mistake(
    "distances not squared", "That is the sum of the plain distances. Inertia squares each one."
)
def unsquared(X: Array, labels: Array, centroids: Array) -> float:
    return sum(euclidean_distances(X[labels == j], c).sum() for j, c in enumerate(centroids))


@task.mistake(
    "cluster total squared",
    "You add up a cluster's distances and square the total. Square each distance, then add.",
)
def squared_late(X: Array, labels: Array, centroids: Array) -> float:
    return sum(euclidean_distances(X[labels == j], c).sum() ** 2 for j, c in enumerate(centroids))


@task.mistake(
    "inertia averaged over the herd",
    "That is the mean over all the deer. Unlike the gardens' cost, inertia is a sum.",
)
def averaged(X: Array, labels: Array, centroids: Array) -> float:
    return np.sum((X - centroids[labels]) ** 2) / len(X)


@task.mistake(
    "inertia averaged within clusters",
    "You take a mean within each cluster. Every deer should add its whole square to the total.",
)
def cluster_means(X: Array, labels: Array, centroids: Array) -> float:
    return sum(
        np.mean(euclidean_distances(X[labels == j], c) ** 2) for j, c in enumerate(centroids)
    )


@task.mistake(
    "every deer against every centroid",
    "You measure every deer against every centroid. Each counts once, against its own.",
)
def all_pairs(X: Array, labels: Array, centroids: Array) -> float:
    return sum(np.sum(euclidean_distances(X, centroid) ** 2) for centroid in centroids)


@task.mistake(
    "only the last cluster counted",
    "Only the last cluster counts: each one replaces the total, where it should add to it.",
)
def last_only(X: Array, labels: Array, centroids: Array) -> float:
    return np.sum(euclidean_distances(X[labels == len(centroids) - 1], centroids[-1]) ** 2)


@task.also_right
def without_loop(X: Array, labels: Array, centroids: Array) -> float:
    return np.sum((X - centroids[labels]) ** 2)


@task.also_right
def from_nearest(X: Array, labels: Array, centroids: Array) -> float:
    return sum(min(euclidean_distances(centroids, deer)) ** 2 for deer in X)
