"""A way to start k-means that seldom ends in a local minimum."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from course.checking.optional import NotYet, optional_check
from course.kmeans import herd

TRIES, NEEDED = 40, 37


@optional_check("smart_start")
def check(smart_start: Any) -> str:
    Z = herd.scaled(herd.load())
    best, good = herd.best_clusters(Z, 3).inertia_, 0
    for seed in range(TRIES):
        rng = np.random.default_rng(seed)
        # The same herd in another order, mirrored and moved: a fixed start does not help.
        X = rng.permutation(Z) * rng.choice([-1, 1], 2) + rng.normal(size=2)
        start = np.asarray(smart_start(X.copy(), 3, seed), float)
        if start.shape != (3, 2) or not np.isclose(start[:, None], X).all(axis=2).any(axis=1).all():
            raise NotYet("Return a table of `k` rows of `X`.")
        if len(np.unique(start, axis=0)) < len(start):
            raise NotYet("Sometimes two of your centroids start on the same spot.")
        good += KMeans(3, init=start, n_init=1).fit(X).inertia_ < 1.05 * best
    told = f"From your start, k-means finds the best clusters in {good} of {TRIES} runs."
    if good < NEEDED:
        raise NotYet(f"{told} What did the bad starts in part D have in common?")
    return told
