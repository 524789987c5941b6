"""Sliders over a picture.

matplotlib draws the axes and the data once; what moves is a small SVG layer on top. A lone
slider's layers are all sent ahead, and the browser flips through them without the kernel. With
several sliders the kernel sends one layer per move, and ipywidgets drops the values in between.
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

from .figures import DPI, image_tag
from .marks import Mark

LAYER = {"grid_area": "1 / 1", "margin": "0", "width": "100%"}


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
        still = ipywidgets.HTML(image_tag(figure, alt), layout=LAYER)  # also places the panels
        self._size = figure.get_size_inches() * DPI
        self._panels = [_Panel(axes, self._size[1]) for axes in figure.axes]
        for slider in sliders.values():
            slider.layout.width, slider.layout.max_width = "560px", "95%"
            slider.style.description_width = "110px"
        moving = self._flip_book() if len(sliders) == 1 else self._live()
        moving.add_class("fieldlab-frame")
        stack = {"display": "grid", "width": f"{self._size[0]:.0f}px", "max_width": "100%"}
        super().__init__([*sliders.values(), ipywidgets.Box([still, moving], layout=stack)])

    def _flip_book(self) -> ipywidgets.Stack:
        """For a SelectionSlider, or an IntSlider that counts up from 0 or more."""
        ((name, slider),) = self.sliders.items()
        if isinstance(slider, ipywidgets.SelectionSlider):
            position, values, first = "index", slider.options, 0
        else:
            position, values, first = "value", range(slider.min, slider.max + 1), slider.min
        shared = ipywidgets.HTML(layout=LAYER)  # one layout and style for all: fewer messages
        look = {"layout": shared.layout, "style": shared.style}
        pages = [ipywidgets.HTML(self._svg(**{name: value}), **look) for value in values]
        book = ipywidgets.Stack(
            [shared] * first + pages, selected_index=getattr(slider, position), layout=LAYER
        )
        ipywidgets.jsdlink((slider, position), (book, "selected_index"))
        return book

    def _live(self) -> ipywidgets.HTML:
        page = ipywidgets.HTML(layout=LAYER)

        def redraw(_change: Any = None) -> None:
            page.value = self._svg(**{name: slider.value for name, slider in self.sliders.items()})

        for slider in self.sliders.values():
            slider.observe(redraw, "value")
        redraw()
        return page

    def _svg(self, **values: Any) -> str:
        frame = self.frame(**values)
        layers = "".join(
            panel.svg([mark for mark in frame.marks if mark.panel == number])
            for number, panel in enumerate(self._panels)
        )
        return (
            f'<svg viewBox="0 0 {self._size[0]:.0f} {self._size[1]:.0f}" aria-hidden="true" '
            f'style="display:block;width:100%">{layers}</svg>'
            f'<div role="status" style="text-align:center">{html.escape(frame.caption)}</div>'
        )


class _Panel:
    def __init__(self, axes: Axes, figure_height: float) -> None:
        self._transform: Any = axes.transData.frozen()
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
