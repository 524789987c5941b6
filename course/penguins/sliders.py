"""The sliders of the penguins lesson. Every model in them is scikit-learn's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from course.drawing.explorer import Explorer, Frame, Slider
from course.drawing.figures import COLOURS, MARKERS, new_figure
from course.drawing.marks import Line, Mark, Points, Regions
from course.neighbours import grid_over
from course.penguins.pictures import LIMITS, draw_penguins
from course.penguins.table import (
    DEPTH,
    FLIPPER,
    LENGTH,
    MASS,
    SPECIES,
    TRAINING,
    VALIDATION,
    load,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GRAMS_IN = {"1 g": 1, "10 g": 10, "30 g": 30, "100 g": 100, "300 g": 300, "1 kg": 1e3, "10 kg": 1e4}
CHINSTRAP = SPECIES.index("Chinstrap")


def explore_units() -> Explorer:
    """The map of five neighbours' votes, as the unit of body mass changes."""
    from sklearn.neighbors import KNeighborsClassifier

    (X, y), (X_new, y_new) = load(TRAINING), load(VALIDATION)
    columns = [LENGTH, MASS]
    across, up, grid = grid_over(LIMITS[columns])

    def frame(unit: str) -> Frame:
        units = np.array([1, GRAMS_IN[unit]])
        model = KNeighborsClassifier(5).fit(X[:, columns] / units, y)
        regions = model.predict(grid / units).reshape(len(up), len(across))
        score = model.score(X_new[:, columns] / units, y_new)
        caption = f"{unit} of mass counts as much as 1 mm of bill: validation accuracy {score:.2f}"
        return Frame(caption, [Regions(across, up, regions)])

    return Explorer(
        lambda: _scatter(X, y, *columns),
        frame,
        "Body mass against bill length, over the predicted species. With grams as the unit the "
        "map is all horizontal stripes; with 10 kg, vertical ones.",
        unit=Slider("unit of mass", list(GRAMS_IN)),
    )


def explore_rarity() -> Explorer:
    """The map of five neighbours' votes, as Chinstraps are taken out of the training set."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    (X, y), (X_new, y_new) = load(TRAINING), load(VALIDATION)
    columns = [LENGTH, DEPTH]
    across, up, grid = grid_over(LIMITS[columns])
    common, rare = np.flatnonzero(y != CHINSTRAP), np.flatnonzero(y == CHINSTRAP)

    def frame(kept: int) -> Frame:
        rows = np.concatenate([common, rare[:kept]])
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
        model.fit(X[rows][:, columns], y[rows])
        found = model.predict(X_new[y_new == CHINSTRAP][:, columns]) == CHINSTRAP
        chinstraps = X[rare[:kept]]
        marks: list[Mark] = [
            Regions(across, up, model.predict(grid).reshape(len(up), len(across))),
            Points(
                chinstraps[:, LENGTH], chinstraps[:, DEPTH], COLOURS[CHINSTRAP], MARKERS[CHINSTRAP]
            ),
        ]
        score = model.score(X_new[:, columns], y_new)
        return Frame(
            f"Validation accuracy {score:.2f}, with {found.sum()} of {len(found)} Chinstraps found",
            marks,
        )

    return Explorer(
        lambda: _scatter(X[common], y[common], *columns),
        frame,
        "Bill depth against length, over the predicted species. The fewer Chinstraps there are "
        "to learn from, the smaller their region, until it vanishes.",
        kept=Slider("Chinstraps kept", [0, 1, 2, 3, 4, 6, 9, 13, 19, len(rare)], start=len(rare)),
    )


def explore_averages() -> Explorer:
    """Body mass predicted from flipper length alone, as k changes."""
    from sklearn.neighbors import KNeighborsRegressor

    X, y = load(TRAINING)
    shortest, longest = LIMITS[FLIPPER]
    flippers = np.arange(shortest + 0.25, longest, 0.5)  # never midway between two penguins

    def frame(k: int) -> Frame:
        model = KNeighborsRegressor(k).fit(X[:, [FLIPPER]], X[:, MASS])
        caption = f"k = {k}: the line is the mean mass of the nearest {k} of {len(X)} penguins"
        return Frame(caption, [Line(flippers, model.predict(flippers.reshape(-1, 1)))])

    return Explorer(
        lambda: _scatter(X, y, FLIPPER, MASS),
        frame,
        "Body mass against flipper length, with the predicted mass as a line. It is jagged for a "
        "small k, and flat when k takes in all the penguins.",
        k=Slider("k", [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, len(X)]),
    )


def _scatter(X: np.ndarray, y: np.ndarray, across: int, up: int) -> Figure:
    figure, (panel,) = new_figure(height=4.2)
    draw_penguins(panel, X, y, across, up)
    return figure
