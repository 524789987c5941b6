"""What moves when a slider does: a few shapes, given in data units and drawn as SVG."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
from numpy.typing import ArrayLike

from .figures import COLOURS, INK

ToPixels = Callable[[ArrayLike, ArrayLike], np.ndarray]

# Outlines around (0, 0) with a radius near 1, under matplotlib's names for them.
_PLUS = [(-1, -3), (1, -3), (1, -1), (3, -1), (3, 1), (1, 1)]
_TURNS = np.linspace(0, 2 * np.pi, 10, endpoint=False)
OUTLINES = {
    "o": np.column_stack([np.sin(_TURNS), np.cos(_TURNS)]),
    "^": np.array([(0, -1.1), (1.1, 0.9), (-1.1, 0.9)]),
    "s": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.9,
    "D": np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) * 1.25,
    "v": np.array([(0, 1.1), (1.1, -0.9), (-1.1, -0.9)]),
    "P": np.vstack([_PLUS, np.negative(_PLUS)]) / 2.7,
}
OUTLINES["X"] = OUTLINES["P"] @ np.array([[1, 1], [-1, 1]]) * 0.75
OUTLINES["*"] = -OUTLINES["o"] * np.tile([[1.4], [0.6]], (5, 1))


@dataclass
class Line:
    """One line, or with two-dimensional x and y one line per row."""

    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 2
    dotted: bool = False
    panel: int = 0

    def svg(self, to_pixels: ToPixels) -> str:
        lines = to_pixels(np.atleast_2d(self.x), np.atleast_2d(self.y))
        path = ("M" + "%.1f %.1f " * lines.shape[1]) * len(lines) % tuple(lines.ravel().tolist())
        dots = 'stroke-dasharray="2 3"' if self.dotted else 'stroke-linejoin="round"'
        stroke = f'stroke="{self.colour}" stroke-width="{self.width}" {dots}'
        return f'<path d="{path}" fill="none" {stroke}/>'


@dataclass
class Points:
    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    marker: str = "o"
    radius: float = 4
    edge: str = "none"
    panel: int = 0

    def svg(self, to_pixels: ToPixels) -> str:
        outline = OUTLINES[self.marker] * self.radius
        starts = to_pixels(np.ravel(self.x), np.ravel(self.y)) + outline[0]
        steps = " ".join(map(str, np.diff(outline, axis=0).round(2).ravel().tolist()))
        path = f"M%.1f %.1f l{steps}z" * len(starts) % tuple(starts.ravel().tolist())
        return f'<path d="{path}" fill="{self.colour}" stroke="{self.edge}"/>'


@dataclass
class Regions:
    """The class, as 0, 1, 2 and so on, at each point of an evenly spaced grid."""

    x: np.ndarray
    y: np.ndarray
    classes: np.ndarray  # one row per y
    colours: Sequence[str] = tuple(COLOURS)
    panel: int = 0

    def svg(self, to_pixels: ToPixels) -> str:
        paths = []
        for number, colour in enumerate(self.colours[: self.classes.max() + 1]):
            tracer = contourpy.contour_generator(z=self.classes == number, fill_type="OuterOffset")
            path = "".join(
                _ring(points[start:end])
                for points, offsets in zip(*tracer.filled(0.5, 1.5), strict=True)
                for start, end in zip(offsets, offsets[1:], strict=False)
            )
            paths.append(f'<path d="{path}" fill="{colour}" vector-effect="non-scaling-stroke"/>')
        first, last = to_pixels(self.x[[0, -1]], self.y[[0, -1]])
        scale = (last - first) / (2 * len(self.x) - 2, 2 * len(self.y) - 2)
        place = f"translate({first[0]} {first[1]}) scale({scale[0]} {scale[1]})"
        style = f'fill-opacity=".24" fill-rule="evenodd" stroke="{INK}" stroke-width=".4"'
        return f'<g transform="{place}" {style}>{"".join(paths)}</g>'


@dataclass
class Label:
    x: float
    y: float
    text: str
    colour: str = INK
    panel: int = 0

    def svg(self, to_pixels: ToPixels) -> str:
        x, y = to_pixels(self.x, self.y)
        style = f'fill="{self.colour}" font-size="13" text-anchor="middle"'
        halo = 'stroke="white" stroke-width="3" paint-order="stroke"'
        return f'<text x="{x:.1f}" y="{y:.1f}" {style} {halo}>{html.escape(self.text)}</text>'


Mark = Line | Points | Regions | Label


def _ring(points: np.ndarray) -> str:
    # Borders run midway between grid points, so doubling gives whole numbers, which print fast.
    # Steps from point to point repeat, and so pack well.
    steps = np.diff((2 * points).astype(int), axis=0, prepend=0).ravel().tolist()
    return f"M{steps[0]} {steps[1]}l{' '.join(map(str, steps[2:]))}z"
