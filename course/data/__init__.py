"""The data sets, each a CSV file with a card of the same name beside it."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent


def read(name: str) -> np.ndarray:
    """A table whose columns are picked by name: read("bats")["mass_g"]."""
    return np.genfromtxt(
        FOLDER / f"{name}.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
