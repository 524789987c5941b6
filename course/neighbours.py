"""What scikit-learn's nearest neighbours say for every k at once, and the k slider."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from course.drawing.explorer import Explorer, Frame, Slider
from course.drawing.figures import COLOURS, INK, new_figure
from course.drawing.marks import Line, Mark, Points, Regions

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GRID_POINTS = 200
TRAINING_COLOUR, TEST_COLOUR = COLOURS[6], COLOURS[5]


def classes_for_every_k(X: np.ndarray, y: np.ndarray, points: np.ndarray, most: int) -> np.ndarray:
    """Row k - 1 holds each point's class under k neighbours, as a position in np.unique(y)."""
    from sklearn.neighbors import NearestNeighbors

    classes, numbers = np.unique(y, return_inverse=True)
    found = NearestNeighbors(n_neighbors=most).fit(X).kneighbors(points, return_distance=False)
    ballots = np.eye(len(classes), dtype=np.int16)[numbers[found.T]]
    return ballots.cumsum(axis=0, dtype=np.int16).argmax(axis=2).astype(np.int8)


def grid_over(limits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x values, y values and all points of a grid over ((x0, x1), (y0, y1))."""
    x, y = (np.linspace(low, high, GRID_POINTS) for low, high in limits)
    return x, y, np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def k_slider(
    training: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
    draw_data: Callable[[Axes], None],
    alt: str,
    limits: np.ndarray | None = None,
    most: int = 99,
) -> Explorer:
    """Accuracy against k beside the data; with the data panel's `limits`, also the regions."""
    from sklearn.neighbors import KNeighborsClassifier

    ks = np.arange(1, most + 1)
    # One model for each k, as a student would fit it: among equal distances, k changes the choice.
    models = [KNeighborsClassifier(k).fit(*training) for k in ks]
    on_training, on_test = (
        [np.mean(m.predict(X) == y) for m in models] for X, y in (training, test)
    )
    if limits is not None:
        x, y, points = grid_over(limits)
        regions = classes_for_every_k(*training, points, most).reshape(most, len(y), len(x))

    def background() -> Figure:
        figure, (data, curves) = new_figure(5.0, 3.4)
        draw_data(data)
        curves.plot(ks, on_training, "--", color=TRAINING_COLOUR, label="training set")
        curves.plot(ks, on_test, color=TEST_COLOUR, label="test set")
        curves.set(xlabel="k (number of neighbours)", ylabel="accuracy (share correct)")
        curves.legend(frameon=False)
        return figure

    def frame(k: int) -> Frame:
        scores = on_training[k - 1], on_test[k - 1]
        marks: list[Mark] = [
            Line([k, k], [0, 2], INK, width=1, dotted=True, panel=1),
            Points(k, scores[0], TRAINING_COLOUR, "s", 5, panel=1),
            Points(k, scores[1], TEST_COLOUR, "o", 5, panel=1),
        ]
        if limits is not None:
            marks.append(Regions(x, y, regions[k - 1]))
        caption = f"k = {k}: training accuracy {scores[0]:.3f}, test accuracy {scores[1]:.3f}"
        return Frame(caption, marks)

    return Explorer(background, frame, alt, k=Slider("k", range(1, most + 1), start=3))
