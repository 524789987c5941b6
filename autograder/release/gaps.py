"""Scaffolding: `total = np.sum(x)  ### SOLUTION: a hint` is released as `total = ...  # a hint`."""

import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions
from nbgrader.utils import is_solution

from autograder.cells import Notebook

MARKER = re.compile(r"#{2,}\s*SOLUTION\b:?", re.IGNORECASE)
_STATEMENT = re.compile(r"(\s*(?:return |[\w, ]+(?:\[[^\]]*\])? ?= ?)?)(.*)")


class LeaveGaps(ClearSolutions):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[Any, Any]:
        # Elsewhere the marker may be a mere comment, in a cell that is meant to be cleared whole.
        self._has_gaps = Notebook([], nb.metadata).has_referee
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[Any, Any]:
        if self._has_gaps and cell.cell_type == "code" and MARKER.search(cell.source):
            if not is_solution(cell):
                raise ValueError("a cell with `### SOLUTION` is not marked as an answer")
            cell.source = "\n".join(map(_leave_gap, cell.source.split("\n")))
            if self.begin_solution_delimeter not in cell.source:
                return cell, resources  # nbgrader would replace the whole cell
        return super().preprocess_cell(cell, resources, index)


def _leave_gap(line: str) -> str:
    code, *hint = MARKER.split(line, maxsplit=1)
    if not hint:
        return line
    kept, hidden = _STATEMENT.fullmatch(code).groups()  # type: ignore[union-attr]
    try:
        compile(hidden, "", "exec")
        whole = bool(hidden.strip())
    except SyntaxError:
        whole = False
    if not whole:  # the rest of the answer, on other lines, would be handed out
        raise ValueError(f"`### SOLUTION` must end a one-line statement, unlike: {line.strip()}")
    return f"{kept}...  # {hint[0].strip()}".removesuffix("  # ")
