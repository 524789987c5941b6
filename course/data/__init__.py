"""The data sets, each a CSV file with a card of the same name beside it."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent


def read(name: str) -> np.ndarray:
    """A table whose columns are picked by their names."""
    return np.genfromtxt(
        FOLDER / f"{name}.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )


def card(name: str) -> None:
    """Shows where a data set comes from, its units and its licence."""
    from IPython.display import Markdown, display

    display(Markdown((FOLDER / f"{name}.md").read_text("utf-8")))
