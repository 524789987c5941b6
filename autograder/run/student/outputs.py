"""A cell's outputs, collected up to a size and no further."""

import base64
import io
from typing import Any

from autograder.model.limits import Limits

SHOWN = {"text/plain", "text/html", "text/markdown", "text/latex"}
SHOWN |= {"image/png", "image/jpeg", "image/svg+xml"}
LONGEST_TEXT = 50_000  # of one cell's printing; nobody reads more
CUT = "\n[The rest of the output was cut.]\n"


class Outputs:
    def __init__(self, limits: Limits) -> None:
        self._per_cell = limits.cell_output_kb * 1000
        self.clear()

    def take(self) -> list[dict[str, str]]:
        """Each output is a bundle by media type; printing is under "stdout" or "stderr"."""
        items = self._items
        self.clear()
        return [{item[0]: "".join(item[1:])} if isinstance(item, list) else item for item in items]

    def clear(self) -> None:
        self._items: list[Any] = []
        self._room = self._per_cell
        self._text_room = min(LONGEST_TEXT, self._per_cell)

    def print(self, stream: str, text: str) -> None:
        if self._text_room < 0:
            return
        if not (self._items and isinstance(self._items[-1], list) and self._items[-1][0] == stream):
            self._items.append([stream])
        fits = len(text) <= self._text_room
        self._items[-1].append(text if fits else text[: self._text_room] + CUT)
        self._text_room -= len(text)

    def show(self, data: dict[str, Any]) -> None:
        if self._room < 0:
            return
        bundle = {
            kind: base64.b64encode(content).decode() if isinstance(content, bytes) else str(content)
            for kind, content in data.items()
            if kind in SHOWN
        }
        self._room -= 100 + sum(map(len, bundle.values()))
        self._items.append(bundle if self._room >= 0 else {"stderr": CUT})


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outputs.print(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1  # the null device

    def close(self) -> None:
        """Later cells still need to print."""
