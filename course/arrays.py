"""Diagrams for the arrays primer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from course.drawing.figures import COLOURS, INK, new_figure, show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICKED, PLAIN = "#f7d58c", "#eef3f7"


def draw_indexing(D: np.ndarray) -> None:
    figure, panels = new_figure(2.6, 2.6, 2.6, height=2.3)
    picks = {"D[2, 0]": np.s_[2, 0], "D[1, :]": np.s_[1, :], "D[:, 1]": np.s_[:, 1]}
    for panel, (title, pick) in zip(panels, picks.items(), strict=True):
        _boxes(panel, D, picked=pick)
        for i in range(D.shape[0]):
            panel.text(-0.15, i + 0.5, f"row {i}", ha="right", va="center", color=COLOURS[0])
        for j in range(D.shape[1]):
            panel.text(j + 0.5, -0.15, f"col {j}", ha="center", color=COLOURS[0])
        _finish(panel, title, (-1.2, 2.6), (3.2, -0.7))
    show(figure, "Three copies of a table, with one number, one row and one column highlighted.")


def draw_dimensions() -> None:
    figure, panels = new_figure(2.7, 2.7, 3.0, height=2.5)
    _boxes(panels[0], np.arange(3)[None], top=0.5)
    _arrow(panels[0], "axis 0", (0, 0.2), (3, 0.2))
    _boxes(panels[1], np.arange(6).reshape(2, 3))
    _arrow(panels[1], "axis 0", (-0.3, 0), (-0.3, 2))
    _arrow(panels[1], "axis 1", (0, 2.6), (3, 2.6))
    _boxes(panels[2], np.full((2, 3), ""), left=0.55, top=-0.55, picked=np.s_[:])
    _boxes(panels[2], np.arange(6).reshape(2, 3))
    _arrow(panels[2], "axis 0", (3.3, 2.1), (4.1, 1.3))
    _arrow(panels[2], "axis 1", (-0.3, 0), (-0.3, 2))
    _arrow(panels[2], "axis 2", (0, 2.6), (3, 2.6))
    titles = ["vector: shape (3,)", "matrix: shape (2, 3)", "tensor: shape (2, 2, 3)"]
    for panel, title in zip(panels, titles, strict=True):
        _finish(panel, title, (-1, 4.3), (3, -0.8))
    show(
        figure,
        "A row of numbers with one axis, a table with two, and two stacked tables with three.",
    )


def draw_broadcasting(A: np.ndarray, b: np.ndarray) -> None:
    figure, (panel,) = new_figure(6.0, height=1.9)
    _boxes(panel, A)
    _boxes(panel, np.broadcast_to(b, A.shape), left=3, picked=np.s_[1:])
    _boxes(panel, A + b, left=6)
    for x, text in [(2.5, "+"), (5.5, "=")]:
        panel.text(x, 1, text, ha="center", va="center", fontsize=16)
    for x, text in [(1, "A: 2 × 2"), (4, "b: 1 × 2, repeated"), (7, "A + b")]:
        panel.text(x, 2.45, text, ha="center")
    _finish(panel, "", (-0.1, 8.1), (2.6, -0.1))
    show(figure, "The single row b is repeated to match the two rows of A, then added box by box.")


def draw_sums(A: np.ndarray) -> None:
    figure, (down, across) = new_figure(3.2, 3.2, height=2.5)
    rows, columns = A.shape
    _boxes(down, A)
    _boxes(down, A.sum(axis=0)[None], top=rows + 0.4, picked=np.s_[:])
    _arrow(down, "axis 0", (-0.3, 0), (-0.3, rows))
    _boxes(across, A)
    _boxes(across, A.sum(axis=1)[:, None], left=columns + 0.4, picked=np.s_[:])
    _arrow(across, "axis 1", (0, rows + 0.6), (columns, rows + 0.6))
    for axis, panel in enumerate((down, across)):
        _finish(panel, f"np.sum(M, axis={axis})", (-1, columns + 1.6), (rows + 1.5, -0.1))
    show(figure, "Summing along axis 0 leaves one total per column; along axis 1, one per row.")


def _boxes(
    panel: Axes, values: np.ndarray, left: float = 0, top: float = 0, picked: Any = np.s_[:0]
) -> None:
    from matplotlib.patches import Rectangle

    is_picked = np.zeros(values.shape, bool)
    is_picked[picked] = True
    for (i, j), value in np.ndenumerate(values):
        fill = PICKED if is_picked[i, j] else PLAIN
        panel.add_patch(Rectangle((left + j, top + i), 1, 1, facecolor=fill, edgecolor=INK))
        panel.text(left + j + 0.5, top + i + 0.5, str(value), ha="center", va="center")


def _arrow(panel: Axes, name: str, start: tuple[float, float], end: tuple[float, float]) -> None:
    panel.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": COLOURS[0]})
    angle = np.degrees(np.arctan2(start[1] - end[1], end[0] - start[0]))
    x, y = np.add(start, end) / 2 + {0: (0, -0.25), -90: (-0.3, 0)}.get(round(angle), (0.3, 0.3))
    panel.text(x, y, name, rotation=abs(angle), ha="center", va="center", color=COLOURS[0])


def _finish(panel: Axes, title: str, xlim: tuple[float, float], ylim: tuple[float, float]) -> None:
    panel.set(xlim=xlim, ylim=ylim, aspect="equal")
    panel.set_title(title, family="monospace", fontsize=11)
    panel.axis("off")
