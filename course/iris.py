"""Data and pictures for the iris lesson."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from course import data
from course.drawing.explorer import Explorer, Frame, Slider
from course.drawing.figures import INK, new_figure, scatter_classes, show
from course.drawing.marks import Label, Line, Mark, Points
from course.neighbours import k_slider

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SPECIES = ["setosa", "versicolor", "virginica"]
FEATURES = ["sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)"]
CLOUD_LIMITS = np.array([(0.0, 9.0), (0.0, 8.0)])
SHUFFLE_SEED = 0
_CLOUDS, _FLOWERS = data.read("clouds"), data.read("iris")

Labelled = tuple[np.ndarray, np.ndarray]  # X and y


def load_clouds() -> Labelled:
    """80 simulated points: X (two features) and y (class 0 or 1)."""
    return np.column_stack([_CLOUDS["feature_0"], _CLOUDS["feature_1"]]), _CLOUDS["label"].copy()


def load_flowers() -> Labelled:
    """150 irises: X (the four FEATURES) and y (a position in SPECIES)."""
    X = np.array([row[:4] for row in _FLOWERS.tolist()])
    return X, np.searchsorted(SPECIES, _FLOWERS["species"])


def plot_clouds() -> None:
    figure, (panel,) = new_figure(5.0)
    _draw_clouds(panel, *load_clouds())
    show(figure, "Two clouds of points, class 0 lower left and class 1 upper right. They touch.")


def explore_voters(X: np.ndarray, y: np.ndarray, k: int = 5) -> Explorer:
    """A slider over the training points, with the k neighbours that scikit-learn finds for each."""
    from sklearn.neighbors import NearestNeighbors

    found = NearestNeighbors(n_neighbors=k).fit(X).kneighbors(X, return_distance=False)

    def background() -> Figure:
        figure, (panel,) = new_figure(5.8, height=5.2)
        _draw_clouds(panel, X, y)
        return figure

    def frame(point: int) -> Frame:
        rows = found[point]
        spokes = np.stack(np.broadcast_arrays(X[point], X[rows]), axis=1)
        marks: list[Mark] = [
            Line(spokes[..., 0], spokes[..., 1], width=1),
            Points(X[rows, 0], X[rows, 1], colour="none", radius=7, edge=INK),
            Label(X[point, 0], X[rows, 1].max() + 0.3, f"point {point} and its voters"),
        ]
        labels = [int(y[row]) for row in rows]
        return Frame(f"Rows, nearest first: {rows.tolist()}. Their labels: {labels}.", marks)

    alt = f"The training points. Rings mark the {k} nearest to the chosen one."
    split_vote = int(np.argmax(np.std(y[found], axis=1)))  # the most telling place to start
    slider = Slider("point", range(len(X)), start=split_vote)
    return Explorer(background, frame, alt, point=slider)


def explore_shuffled(training: Labelled, test: Labelled) -> Explorer:
    """The k slider, after the labels of each set have been shuffled."""
    rng = np.random.default_rng(SHUFFLE_SEED)
    training, test = ((X, rng.permutation(y)) for X, y in (training, test))
    alt = "Left: points with shuffled labels, over the predicted class. Right: accuracy against k."
    return k_slider(
        training, test, lambda panel: _draw_clouds(panel, *training), alt, CLOUD_LIMITS, most=25
    )


def plot_flowers() -> None:
    figure, (sepals, petals) = new_figure(4.3, 4.3, height=3.6)
    draw_flowers(sepals, *load_flowers(), first=0)
    draw_flowers(petals, *load_flowers(), first=2)
    sepals.get_legend().remove()
    show(
        figure,
        "Width against length, for sepals and for petals. Setosa stands apart in both. Versicolor "
        "and virginica mix in their sepals, and only just touch in their petals.",
    )


def explore_k(training: Labelled, test: Labelled) -> Explorer:
    alt = "Left: the petals of the training flowers. Right: training and test accuracy against k."
    return k_slider(training, test, lambda panel: draw_flowers(panel, *training, first=2), alt)


def plot_ties() -> None:
    figure, (place, vote) = new_figure(4.0, 4.0, height=3.5)
    _draw_voters(place, [0.45, 0.6, 0.75, 0.9, 1.3, 1.3], [1, 2, 2, 1, 1, 2])
    place.set_title("A tie for the last place")
    _draw_voters(vote, [0.45, 0.7, 0.9, 1.1, 1.3], [0, 2, 1, 2, 1])
    vote.set_title("A tied vote")
    figure.legend(*vote.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    show(
        figure,
        "Two made-up votes with k = 5. Left: two flowers share fifth place, on the same circle. "
        "Right: the voters' labels are 0, 2, 1, 2 and 1, nearest first.",
    )


def _draw_voters(panel: Axes, distances: list[float], labels: list[int]) -> None:
    from matplotlib.patches import Circle

    angles = 0.4 + 2.4 * np.arange(len(labels))  # no two in the same direction
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * np.reshape(distances, (-1, 1))
    panel.add_patch(Circle((0, 0), distances[-1], fill=False, linestyle=":", color=INK))
    for point, distance in zip(X, distances, strict=True):
        panel.plot([0, point[0]], [0, point[1]], color=INK, linewidth=0.6, zorder=0)
        place = ["1st", "2nd", "3rd", "4th", "5th"][distances.index(distance)]
        x, y = point * (1 + 0.3 / distance)
        panel.text(x, y, place, ha="center", va="center")
    _scatter_species(panel, X, np.array(labels), size=90, alpha=1)
    panel.scatter(0, 0, s=220, c="white", edgecolors=INK, marker="*", label="new flower")
    panel.set(xlim=(-1.9, 1.9), ylim=(-1.6, 1.6), aspect="equal")
    panel.set_axis_off()


def _draw_clouds(panel: Axes, X: np.ndarray, y: np.ndarray) -> None:
    names = np.array(["class 0", "class 1"])
    scatter_classes(panel, X, names[y], names, size=30)
    panel.set(xlabel="feature 0 (no unit)", ylabel="feature 1 (no unit)", aspect="equal")
    panel.set(xlim=CLOUD_LIMITS[0], ylim=CLOUD_LIMITS[1])
    panel.legend(loc="upper left", handletextpad=0.1)


def draw_flowers(panel: Axes, X: np.ndarray, y: np.ndarray, first: int) -> None:
    _scatter_species(panel, X[:, first : first + 2], y, size=24)
    panel.set(xlabel=FEATURES[first], ylabel=FEATURES[first + 1])
    panel.legend(loc="upper left", handletextpad=0.1)


def _scatter_species(panel: Axes, X: np.ndarray, y: np.ndarray, **style: float) -> None:
    names = np.array([f"{number}: {name}" for number, name in enumerate(SPECIES)])
    scatter_classes(panel, X, names[y], names, **style)
