"""The box in which a check speaks."""

import html
import re
from dataclasses import dataclass
from typing import Literal

LOOKS = {
    "right": ("✓ Right.", "#009e73"),
    "wrong": ("✗ Not yet.", "#d55e00"),
    "noted": ("✎ Noted.", "#0072b2"),
    "todo": ("○ To do.", "#888888"),
}


@dataclass(frozen=True)
class Message:
    state: Literal["right", "wrong", "noted", "todo"]
    text: str  # `backticks` mark code
    evidence: str = ""

    @property
    def usable(self) -> bool:
        return self.state in ("right", "noted")

    def show(self) -> None:
        from IPython.display import display  # the referee imports `course`, and needs no IPython

        label, colour = LOOKS[self.state]
        text = re.sub("`(.+?)`", r"<code>\1</code>", html.escape(self.text))
        evidence = (
            f'<pre style="margin:.6em 0 0;background:none">{html.escape(self.evidence)}</pre>'
        )
        box = (
            f'<div role="status" style="border-left:4px solid {colour};background:{colour}18;'
            f'padding:.6em 1em"><b>{label}</b> {text}{evidence if self.evidence else ""}</div>'
        )
        bundle = {"text/html": box, "text/plain": f"{label} {self.text}\n{self.evidence}".strip()}
        display(bundle, raw=True)
