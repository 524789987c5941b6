"""Values reduced to numbers, text and lists, so that any right container compares equal."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

MOST_ITEMS = 20_000  # far above any task's output; bounds the work that a runaway answer causes


def plain(value: Any, depth: int = 0) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.size <= MOST_ITEMS:
        if value.dtype.kind in "biufU" and value.dtype != np.longdouble:
            return value.tolist()
        if value.dtype.kind == "O":
            return plain(value.tolist(), depth)
    elif depth < 6 and isinstance(value, dict):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    elif depth < 6 and isinstance(value, list | tuple | range | Iterator):
        return [plain(item, depth + 1) for item in islice(value, MOST_ITEMS)]
    elif hasattr(type(value), "to_numpy"):
        return plain(np.asarray(value), depth)
    return {"object": type(value).__name__}


def same(got: Any, want: Any) -> bool:
    if isinstance(want, list):
        return isinstance(got, list) and len(got) == len(want) and all(map(same, got, want))
    if isinstance(want, dict):
        keys_match = isinstance(got, dict) and got.keys() == want.keys()
        return keys_match and all(same(got[key], want[key]) for key in want)
    if isinstance(want, int | float) and isinstance(got, int | float):
        if isinstance(got, int) and got.bit_length() > 1000:  # too large to become a float
            return False
        both_nan = math.isnan(got) and math.isnan(want)
        return both_nan or math.isclose(got, want, rel_tol=1e-6, abs_tol=1e-7)
    return got == want


def shape(value: Any) -> tuple[int, ...]:
    """Like np.shape, but stops at the level where the parts differ."""
    if not isinstance(value, list):
        return ()
    parts = {shape(part) for part in value}
    return (len(value), *parts.pop()) if len(parts) == 1 else (len(value),)


def kind(value: Any) -> str:
    if isinstance(value, list):
        return "an array"
    if isinstance(value, dict):
        return f"an object of type {value['object']}" if "object" in value else "a dictionary"
    return "text" if isinstance(value, str) else "a single number"


def brief(value: Any) -> str:
    """A value as a student would type it, with long decimals and long arrays cut short."""
    if isinstance(value, list):
        return "[" + ", ".join([*map(brief, value[:12]), *["…"] * (len(value) > 12)]) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {brief(item)}" for key, item in value.items()) + "}"
    return repr(float(f"{value:.6g}") if isinstance(value, float) else value)
