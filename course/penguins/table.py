"""The Palmer penguins, as arrays."""

import numpy as np

from course import data
from course.drawing.figures import show_table

SPECIES = ["Adélie", "Chinstrap", "Gentoo"]
FEATURES = ["bill length (mm)", "bill depth (mm)", "flipper length (mm)", "body mass (g)"]
LENGTH, DEPTH, FLIPPER, MASS = range(4)
TRAINING, VALIDATION, TEST = 2007, 2008, 2009

_TABLE = data.read("penguins")
_X = np.array([row[2:6] for row in _TABLE.tolist()])
_Y = np.unique(_TABLE["species"], return_inverse=True)[1]


def load_raw() -> tuple[np.ndarray, np.ndarray]:
    """All 344 penguins, holes included: X (the four FEATURES) and y (a position in SPECIES)."""
    return _X.copy(), _Y.copy()


def load(*years: int) -> tuple[np.ndarray, np.ndarray]:
    """X and y of the penguins that were measured in these years."""
    if not years or not set(years) <= {TRAINING, VALIDATION, TEST}:
        raise ValueError(f"Ask for one or more of the years 2007, 2008 and 2009, not {years}.")
    # In this table, a penguin has either all four measurements or none.
    rows = np.isin(_TABLE["year"], years) & (_X[:, MASS] > 0)
    return _X[rows], _Y[rows]


def show_first_rows(count: int = 5) -> None:
    rows = [[SPECIES[_Y[i]], *(f"{x:g}" for x in _X[i]), _TABLE["year"][i]] for i in range(count)]
    show_table(["species", *FEATURES, "year"], rows)
