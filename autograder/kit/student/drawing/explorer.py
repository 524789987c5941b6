"""Sliders over a picture, which need neither the kernel nor a widget library once they are shown.

matplotlib draws the axes and the data once; what moves is a layer of the same SVG image, so the two
cannot part. The layers are all sent ahead, and a script flips through them. Where a notebook is not
trusted to run scripts, the image stays as a still picture.
"""

from __future__ import annotations

import base64
import html
import itertools
import json
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from .figures import DPI, png_address
from .marks import Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_FRAMES = 500  # of several sliders together
RESUME = "This is a still picture. To bring its slider back, run all cells from the top."


@dataclass
class Frame:
    caption: str
    marks: list[Mark]


@dataclass
class Slider:
    label: str
    options: Sequence[Any]
    start: Any = None  # the first option, if left out

    @property
    def position(self) -> int:
        return 0 if self.start is None else list(self.options).index(self.start)

    @classmethod
    def of(cls, widget: Any) -> Slider:
        """ipywidgets' sliders describe one too."""
        if isinstance(widget, cls):
            return widget
        if hasattr(widget, "options"):
            values = list(widget._options_values)
        else:
            steps = range(round((widget.max - widget.min) / widget.step) + 1)
            values = [round(widget.min + n * widget.step, 10) for n in steps]
            values = [widget.base**n for n in values] if hasattr(widget, "base") else values
            values = values if widget.value in values else sorted([*values, widget.value])
        return cls(widget.description, values, widget.value)


@dataclass
class InBrowser:
    """For sliders with too many positions together: a script that does what `frame` does.

    It exports a function from the sliders' values and `data` to a caption and a list of lines.
    """

    script: Path
    data: Any


class Explorer:
    """`frame` is called with each slider's value, under the name that the slider has here."""

    def __init__(
        self,
        background: Callable[[], Figure],
        frame: Callable[..., Frame],
        alt: str,
        in_browser: InBrowser | None = None,
        **sliders: Any,
    ) -> None:
        self.background, self.frame, self._alt = background, frame, alt
        self.sliders = {name: Slider.of(slider) for name, slider in sliders.items()}
        self._in_browser, self._widgets = in_browser, sliders

    def _ipython_display_(self) -> None:
        picture = _Picture(self.background())
        count = math.prod(len(slider.options) for slider in self.sliders.values())
        if self._in_browser or len(self.sliders) == 1 or count <= MOST_FRAMES:
            display({"text/html": self._markup(picture), "text/plain": self._alt}, raw=True)
        else:
            display(self._through_the_kernel(picture))

    def frames(self) -> list[Frame]:
        """For every position; the last slider runs fastest."""
        options = itertools.product(*(slider.options for slider in self.sliders.values()))
        return [self.frame(**dict(zip(self.sliders, each, strict=True))) for each in options]

    def _markup(self, picture: _Picture) -> str:
        sliders = self.sliders.items()
        first = self.frame(**{name: slider.options[slider.position] for name, slider in sliders})
        setup: dict[str, Any] = {
            "sliders": [
                {
                    "name": name,
                    "label": s.label or name,
                    "options": [_shown(o) for o in s.options],
                    "at": s.position,
                }
                for name, s in sliders
            ]
        }
        if self._in_browser:
            setup |= {"data": self._in_browser.data, "panels": [p.placing for p in picture.panels]}
        else:
            setup["frames"] = [[frame.caption, picture.layer(frame)] for frame in self.frames()]
        scripts = [
            Path(__file__).with_name("explorer.js"),
            *([self._in_browser.script] if self._in_browser else []),
        ]
        start, *compute = (
            path.read_text("utf-8").replace("export default ", "") for path in scripts
        )
        image = base64.b64encode(picture.svg(first).encode()).decode()
        # An image's own event finds its element in every front end, which a script tag does not.
        handler = html.escape(f"({start})(this, {''.join(f'({each})' for each in compute)})")
        data = base64.b64encode(zlib.compress(json.dumps(setup).encode())).decode()
        return (
            f'<div class="fieldlab-frame" style="max-width:{picture.width:.0f}px">'
            f'<img alt="{html.escape(self._alt)}" style="width:100%" onload="{handler}" '
            f'data-setup="{data}" src="data:image/svg+xml;base64,{image}">'
            f'<div style="text-align:center">{html.escape(first.caption)}</div>'
            f'<div style="text-align:center"><i>{RESUME}</i></div></div>'
        )

    def _through_the_kernel(self, picture: _Picture) -> Any:
        """The caption names the values that it shows, since a stopped kernel draws no others."""
        import ipywidgets

        page, name = ipywidgets.HTML(), f"fieldlab-{id(self)}"
        controls = {
            key: ipywidgets.SelectionSlider(
                options=own.options, index=own.position, description=own.label
            )
            if isinstance(own := self._widgets[key], Slider)
            else own
            for key in self.sliders
        }

        def redraw(_change: Any = None) -> None:
            values = {key: control.value for key, control in controls.items()}
            frame, shown = self.frame(**values), (f"{k} = {_shown(v)}" for k, v in values.items())
            caption = html.escape(f"{', '.join(shown)}: {frame.caption}")
            page.value = (
                f'<div class="fieldlab-frame" style="max-width:{picture.width:.0f}px">'
                f'<svg class="{name}" role="img" aria-label="{html.escape(self._alt)}" '
                f'viewBox="{picture.box}">{picture.layer(frame)}</svg>'
                f'<div role="status" style="text-align:center">{caption}</div></div>'
            )

        for control in controls.values():
            control.observe(redraw, "value")
        redraw()
        still = f"<style>.{name} {{ background: url({picture.address}) 0 0 / 100% 100% }}</style>"
        return ipywidgets.VBox([*controls.values(), ipywidgets.HTML(still), page])


def _shown(option: Any) -> str:
    return f"{option:g}" if isinstance(option, float) else str(option)


class _Picture:
    def __init__(self, figure: Figure) -> None:
        self.address = png_address(figure)  # also places the panels
        self.width, self.height = figure.get_size_inches() * DPI
        self.box = f"0 0 {self.width:.0f} {self.height:.0f}"
        self.panels = [_Panel(axes, self.height) for axes in figure.axes]

    def layer(self, frame: Frame) -> str:
        return "".join(
            panel.svg([mark for mark in frame.marks if mark.panel == number])
            for number, panel in enumerate(self.panels)
        )

    def svg(self, frame: Frame) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{self.box}" {size} '
            f'font-family="sans-serif"><image {size} href="{self.address}"/>'
            f"<g>{self.layer(frame)}</g></svg>"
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
        # For a script, on linear axes: the limits of x and of y, and their pixels.
        self.placing = [[*axes.get_xlim(), x, x + width], [*axes.get_ylim(), y + height, y]]

    def svg(self, marks: list[Mark]) -> str:
        return self._opening + "".join(mark.svg(self._to_pixels) for mark in marks) + "</svg>"

    def _to_pixels(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        points = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(float)
        with np.errstate(all="ignore"):  # a diverging descent reaches infinity
            pixels = self._transform.transform(points.reshape(-1, 2))
        pixels[:, 1] = self._figure_height - pixels[:, 1]  # SVG counts from the top
        return np.nan_to_num(pixels, nan=-1e4).clip(-1e4, 1e4).reshape(points.shape)
