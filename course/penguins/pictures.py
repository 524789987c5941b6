"""The still figures of the penguins lesson."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from course.drawing.figures import COLOURS, INK, new_figure, scatter_classes, show
from course.neighbours import TEST_COLOUR, TRAINING_COLOUR
from course.penguins.table import DEPTH, FEATURES, FLIPPER, LENGTH, MASS, SPECIES, TRAINING, load

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIMITS = np.array([(30.0, 62.0), (12.0, 23.0), (168.0, 234.0), (2500.0, 6600.0)])  # per feature


def draw_penguins(panel: Axes, X: np.ndarray, y: np.ndarray, across: int, up: int) -> None:
    scatter_classes(panel, X[:, [across, up]], np.array(SPECIES)[y], SPECIES, size=22)
    panel.set(xlabel=FEATURES[across], ylabel=FEATURES[up], xlim=LIMITS[across], ylim=LIMITS[up])
    panel.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, handletextpad=0
    )


def plot_penguins() -> None:
    figure, (bills, bodies) = new_figure(4.3, 4.3, height=3.7)
    draw_penguins(bills, *load(TRAINING), LENGTH, DEPTH)
    draw_penguins(bodies, *load(TRAINING), FLIPPER, MASS)
    show(
        figure,
        "The training penguins. Left: bill depth against length, with three groups. Right: "
        "mass against flipper length; Gentoos are large, and the other two species overlap.",
    )


def plot_bills() -> None:
    X, y = load(TRAINING)
    figure, (panel,) = new_figure(6.0)
    draw_penguins(panel, X, y, LENGTH, DEPTH)
    for ratio, depth in [(2.0, 22.2), (2.4, 22.2), (2.9, 20.0), (3.5, 15.9)]:
        panel.axline((0, 0), slope=1 / ratio, color=INK, linewidth=0.7, linestyle=":")
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        panel.text(ratio * depth, depth, f"shape {ratio:g}", ha="center", va="center", bbox=box)
    show(
        figure,
        "Bill depth against length, with slanted lines where a bill is 2, 2.4, 2.9 and 3.5 times "
        "as long as it is deep. The lines at 2.4 and 2.9 run roughly between the species.",
    )


def plot_confusion(matrix: ArrayLike) -> None:
    counts = np.asarray(matrix).astype(int)
    figure, (panel,) = new_figure(4.2, height=3.5)
    panel.imshow(counts, cmap="Greys", vmin=0, vmax=2.5 * counts.max())  # light enough to write on
    for (row, column), count in np.ndenumerate(counts):
        weight = "bold" if row == column else "normal"
        panel.text(column, row, str(count), ha="center", va="center", size=14, weight=weight)
    panel.set_xticks(range(len(SPECIES)), SPECIES)
    panel.set_yticks(range(len(SPECIES)), SPECIES)
    panel.set(xlabel="predicted species", ylabel="true species", title="Number of penguins")
    panel.spines[:].set_visible(False)
    rows = "; ".join(f"true {name}: {row}" for name, row in zip(SPECIES, counts, strict=True))
    show(figure, f"A confusion matrix whose columns are the predicted species. {rows}.")


def plot_folds(rounds: int = 5, deals: int = 3) -> None:
    held = np.tile(np.eye(rounds, dtype=bool), deals)
    figure, (panel,) = new_figure(7.0, height=2.7)
    looks = [(~held, TRAINING_COLOUR, "o", "fitted on"), (held, TEST_COLOUR, "s", "held out")]
    for chosen, colour, marker, label in looks:
        folds, rows = np.nonzero(chosen)
        panel.scatter(rows, folds, s=130, c=colour, marker=marker, label=label)
    panel.set(xticks=range(held.shape[1]), yticks=range(rounds), ylim=(rounds - 0.4, -0.6))
    panel.set(xlabel="row number", ylabel="fold held out")
    panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, labelspacing=1)
    show(
        figure,
        f"{held.shape[1]} rows in {rounds} rounds. The first round holds out rows 0, {rounds} and "
        "so on; each later round moves one row along. Every row is held out once.",
    )


def plot_errors(ks: Sequence[int], errors: Sequence[float]) -> None:
    from matplotlib.ticker import NullLocator

    best = int(np.argmin(errors))
    figure, (panel,) = new_figure(5.6, height=3.4)
    panel.semilogx(ks, errors, "o-", color=TEST_COLOUR)
    panel.annotate(
        f"lowest: {errors[best]:.0f} g at k = {ks[best]}",
        (ks[best], errors[best]),
        (0, 40),
        textcoords="offset points",
        ha="center",
        arrowprops={"arrowstyle": "->", "shrinkB": 5},
    )
    panel.set_xticks(ks, [str(k) for k in ks])
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set(xlabel="k (number of neighbours)", ylabel="cross-validated error (g)")
    show(figure, f"The error against k falls, is lowest at k = {ks[best]}, and rises again.")


def plot_guesses(mass: ArrayLike, predicted: ArrayLike) -> None:
    figure, (panel,) = new_figure(4.4, height=4.0)
    panel.plot(LIMITS[MASS], LIMITS[MASS], ":", color=INK, label="a perfect guess")
    panel.scatter(mass, predicted, s=18, c=COLOURS[3], marker="D", label="test penguin")
    panel.set(xlabel="true body mass (g)", ylabel="predicted body mass (g)", aspect="equal")
    panel.legend(frameon=False)
    show(figure, "Predicted against true mass. The points lie in a band around the diagonal.")
