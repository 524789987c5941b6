"""Pictures of the gardens' cost, and of the way down it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from course.drawing.explorer import Explorer, Frame, Slider
from course.drawing.figures import INK, new_figure, show
from course.drawing.marks import Line, Points
from course.regression import gardens
from course.regression.gardens import COST_COLOUR, CURVE_COLOUR, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COST_LABEL = "cost (percentage points²)"
HEIGHTS = np.arange(55, 104)  # values of c
RATE = 0.05
STEPS = [0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 5000]
RATES = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.05, 0.08, 0.09, 0.095, 0.1, 0.11, 0.12]


def curves_after(steps: Iterable[int], rate: float) -> np.ndarray:
    """Where descent from (0, 0, 0) stands after each number of steps.

    This cost is a perfect bowl, so each step shrinks the way still to go by a fixed factor along
    each of the bowl's axes. That gives the whole path without taking a step.
    """
    x, _ = gardens.load("training")
    best = gardens.best_curve()
    _, lengths, axes = np.linalg.svd(np.vander(x, 3), full_matrices=False)
    left = np.power.outer(1 - 2 * rate * lengths**2 / len(x), list(steps)).T
    return best - (left * (axes @ best)) @ axes


def costs_of(curves: np.ndarray) -> np.ndarray:
    from sklearn.metrics import mean_squared_error

    x, y = gardens.load("training")
    predicted = np.polyval(curves.T, x[:, None])
    truth = np.broadcast_to(y[:, None], predicted.shape)
    return mean_squared_error(truth, predicted, multioutput="raw_values")


def plot_two_costs() -> None:
    from sklearn.metrics import mean_absolute_error, mean_squared_error

    heights, y = np.linspace(58, 80, 45), gardens.TINY_Y
    predictions = [np.polyval([*gardens.TINY_CURVE[:2], c], gardens.TINY_X) for c in heights]
    figure, (sharp, smooth) = new_figure(3.9, 3.9, height=3.0)
    sharp.plot(heights, [len(y) * mean_absolute_error(y, p) for p in predictions], color=GREY)
    smooth.plot(heights, [mean_squared_error(y, p) for p in predictions], color=COST_COLOUR)
    sharp.set(title="Lengths: corners", ylabel="total miss (percentage points)")
    smooth.set(title="Squares: a smooth bowl", ylabel=COST_LABEL)
    for panel in sharp, smooth:
        panel.set(xlabel="c (%)", ylim=0)
    show(
        figure, "Against c, the total miss is a V with corners. The squared cost is a smooth bowl."
    )


def explore_slope() -> Explorer:
    a, b, _ = gardens.best_curve()

    def background() -> Figure:
        figure, (survey, bowl) = new_figure(4.6, 3.8)
        gardens.draw_gardens(survey)
        _draw_bowl(bowl)
        return figure

    def frame(c: int) -> Frame:
        below, here, above = _costs_by_height(c + np.array([-0.5, 0, 0.5]))
        slope, reach = above - below, np.array([-6, 6])
        way = "to the right" if slope < 0 else "to the left"
        advice = "Nearly flat: this is the bottom." if abs(slope) < 1 else f"Downhill is {way}."
        marks = [
            *gardens.curve_marks([a, b, c]),
            Line(c + reach, here + slope * reach, INK, panel=1),
            Points(c, here, CURVE_COLOUR, radius=6, edge=INK, panel=1),
        ]
        caption = f"c = {c}: cost {here:.0f}, slope {slope:+.1f}. {advice}"
        return Frame(caption.replace("-", "−"), marks)

    alt = "Left: the gardens and a curve. Right: the cost against c, a bowl, with its slope at c."
    slider = Slider("c (height)", HEIGHTS.tolist(), start=65)
    return Explorer(background, frame, alt, c=slider)


def explore_descent() -> Explorer:
    from matplotlib.ticker import StrMethodFormatter

    def background() -> Figure:
        figure, (survey, progress) = new_figure(4.6, 3.8)
        gardens.draw_gardens(survey)
        steps = range(STEPS[-1] + 1)
        progress.plot(steps, costs_of(curves_after(steps, RATE)), color=COST_COLOUR)
        progress.set_xscale("symlog", linthresh=1, linscale=0.4)
        progress.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        progress.set(xlabel="steps taken", ylabel=COST_LABEL, xlim=(-0.3, 7000), ylim=0)
        return figure

    def frame(steps: int) -> Frame:
        curves = curves_after([steps], RATE)
        (cost,) = costs_of(curves)
        dot = Points(steps, cost, CURVE_COLOUR, radius=6, edge=INK, panel=1)
        caption = f"Step {steps:,}: {gardens.formula(curves[0])}, cost {cost:,.1f}"
        return Frame(caption, [*gardens.curve_marks(curves[0]), dot])

    alt = "Left: the curve settles onto the gardens. Right: the cost falls with every step."
    slider = Slider("steps", STEPS)
    return Explorer(background, frame, alt, steps=slider)


def plot_three_rates() -> None:
    bottom = gardens.best_curve()[2]
    figure, panels = new_figure(2.9, 2.9, 2.9, height=2.9)
    # The first distance from the bottom, and what is left of it after each step.
    walks = {"Too low": (-21, 0.92), "About right": (-21, 0.45), "Too high": (-9, -1.25)}
    for panel, (title, (first, left)) in zip(panels, walks.items(), strict=True):
        heights = bottom + first * left ** np.arange(5)
        path = np.column_stack([heights, _costs_by_height(heights)])
        _draw_bowl(panel)
        panel.scatter(heights, path[:, 1], 22, CURVE_COLOUR, zorder=3)
        panel.annotate("start", path[0], (-4, -13), textcoords="offset points", ha="right")
        for here, there in zip(path, path[1:], strict=False):
            panel.annotate("", there, here, arrowprops={"arrowstyle": "->", "color": INK})
        panel.set(title=title, xlim=(45, 106))
    show(
        figure,
        "Four steps in a bowl. With too low a rate they creep; with a good one they reach the "
        "bottom; with too high a rate they jump across it and land higher each time.",
    )


def explore_learning_rate() -> Explorer:
    from matplotlib.ticker import StrMethodFormatter

    steps = np.arange(0, 101, 2)
    (lowest,) = costs_of(gardens.best_curve()[None])

    def background() -> Figure:
        figure, (survey, progress) = new_figure(4.6, 3.8)
        gardens.draw_gardens(survey)
        survey.set_title(f"After {steps[-1]} steps", fontsize=11)
        progress.axhline(lowest, color=GREY, linestyle="--", linewidth=1)
        progress.text(2, 0.7 * lowest, "lowest possible", fontsize=9)
        progress.set(xlabel="steps taken", ylabel=COST_LABEL, yscale="log")
        progress.set(xlim=(0, steps[-1]), ylim=(40, 1e5))
        progress.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        return figure

    def frame(rate: float) -> Frame:
        curves = curves_after(steps, rate)
        costs = costs_of(curves)
        end = f"{costs[-1]:,.0f}" if costs[-1] < 1e9 else "over a billion"
        caption = f"Learning rate {rate}: the cost goes from {costs[0]:,.0f} to {end}"
        if costs[-1] > costs[0]:
            caption += ". The curve has left the picture!"
        progress = Line(steps, costs, COST_COLOUR, panel=1)
        return Frame(caption, [*gardens.curve_marks(curves[-1]), progress])

    alt = "Left: the gardens and the curve after 100 steps. Right: the cost at each step."
    slider = Slider("learning rate", RATES, start=0.001)
    return Explorer(background, frame, alt, rate=slider)


def _costs_by_height(heights: np.ndarray) -> np.ndarray:
    a, b, _ = gardens.best_curve()
    return costs_of(np.array([(a, b, c) for c in heights]))


def _draw_bowl(panel: Axes) -> None:
    panel.plot(HEIGHTS, _costs_by_height(HEIGHTS), color=COST_COLOUR)
    panel.set(xlabel="c (%)", ylabel=COST_LABEL, ylim=0)
