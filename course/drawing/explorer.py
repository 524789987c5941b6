"""Sliders over a picture.

matplotlib draws the axes and the data once. Each move sends only a small SVG layer on top, in a
single message, so nothing flickers. ipywidgets holds back all but the newest value while the
kernel is busy, so a drag builds no backlog.
"""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from course.drawing.figures import DPI, image_tag
from course.drawing.marks import Mark


@dataclass
class Frame:
    caption: str
    marks: list[Mark]


class Explorer(ipywidgets.VBox):
    """`frame` is called with each slider's value, under the name that the slider has here."""

    def __init__(
        self,
        background: Callable[[], Figure],
        frame: Callable[..., Frame],
        alt: str,
        **sliders: Any,
    ) -> None:
        self.background, self.frame, self.sliders = background, frame, sliders
        figure = background()
        still = _layer(image_tag(figure, alt))  # drawing it also fixes where the panels are
        self._size = figure.get_size_inches() * DPI
        self._panels = [_Panel(axes, self._size[1]) for axes in figure.axes]
        self.moving = _layer("")
        self.moving.add_class("fieldlab-frame")
        stack = {"display": "grid", "width": f"{self._size[0]:.0f}px", "max_width": "100%"}
        super().__init__([*sliders.values(), ipywidgets.Box([still, self.moving], layout=stack)])
        for slider in sliders.values():
            slider.layout.width, slider.layout.max_width = "560px", "95%"
            slider.style.description_width = "110px"
            slider.observe(self._redraw, "value")
        self._redraw()

    def _redraw(self, _change: Any = None) -> None:
        frame = self.frame(**{name: slider.value for name, slider in self.sliders.items()})
        layers = "".join(
            panel.svg([mark for mark in frame.marks if mark.panel == number])
            for number, panel in enumerate(self._panels)
        )
        self.moving.value = (
            f'<svg viewBox="0 0 {self._size[0]:.0f} {self._size[1]:.0f}" aria-hidden="true" '
            f'style="display:block;width:100%">{layers}</svg>'
            f'<div role="status" style="text-align:center">{html.escape(frame.caption)}</div>'
        )


class _Panel:
    def __init__(self, axes: Axes, figure_height: float) -> None:
        self._transform = axes.transData.frozen()
        self._figure_height = figure_height
        box = axes.bbox
        x, y, width, height = box.x0, figure_height - box.y1, box.width, box.height
        self._opening = (
            f'<svg x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
            f'viewBox="{x:.1f} {y:.1f} {width:.1f} {height:.1f}">'
        )

    def svg(self, marks: list[Mark]) -> str:
        return self._opening + "".join(mark.svg(self._to_pixels) for mark in marks) + "</svg>"

    def _to_pixels(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        points = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(float)
        with np.errstate(all="ignore"):  # a diverging descent reaches infinity
            pixels = self._transform.transform(points.reshape(-1, 2))
        pixels[:, 1] = self._figure_height - pixels[:, 1]  # SVG counts from the top
        return np.nan_to_num(pixels, nan=-1e4).clip(-1e4, 1e4).reshape(points.shape)


def _layer(content: str) -> ipywidgets.HTML:
    return ipywidgets.HTML(content, layout={"grid_area": "1 / 1", "margin": "0", "width": "100%"})
