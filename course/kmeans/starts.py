"""A random start has no one right value, so its check tries many seeds and describes the lot."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.checking.compare import plain, same, shape

SEEDS, REPEATS = 24, 6


def describe_starts(pick: Callable[..., Any], X: np.ndarray, k: int, seed: int) -> Any:
    first = plain(pick(X.copy(), k, seed))
    if first is None or (shape(first) != (k,) and same(plain(pick(X + 1, k, seed)), first)):
        return first  # nothing, or nothing to do with X: the usual messages cover those
    herd = X.copy()
    starts = [plain(pick(herd, k, seed + i)) for i in range(SEEDS)]
    if not np.array_equal(herd, X):
        return "X itself is changed"
    if any(len(shape(start)) != 2 for start in starts):
        return "no table of rows"
    if any(len(start) != k for start in starts):
        return "not k rows"
    deer = set(map(tuple, X.tolist()))
    picks = [set(map(tuple, start)) for start in starts]
    if not all(picked <= deer for picked in picks):
        return "rows that are not in X"
    if any(len(picked) < k for picked in picks):
        return "sometimes one row twice"
    if all(start == first for start in starts):
        return "the same rows for every seed"
    if set().union(*picks) != deer:
        return "some rows are never picked"
    if any(plain(pick(herd, k, seed + i)) != starts[i] for i in range(REPEATS)):
        return "other rows each time, even with the same seed"
    return "k different rows of X, picked by the seed"
