"""Model answers for the marker: added as Formgrader draws a page, and never stored."""

from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat.v4 import new_markdown_cell
from nbgrader.coursedir import CourseDirectory

from autograder.model.cells import Cell, read_notebook
from autograder.model.questions import questions_in

# Keeps the question in view, under Formgrader's fixed bar, when a link jumps to its score.
ROOM = "<style>input.score { scroll-margin-top: 16em }</style>\n\n"


class ShowModelAnswers(Preprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if "submission_id" not in resources:  # some other export to HTML
            return nb, resources
        layout = CourseDirectory(config=self.config)
        folder = layout.format_path(layout.source_directory, ".", resources["assignment_id"])
        path = Path(folder, f"{resources['notebook_id']}.ipynb")
        questions = questions_in(read_notebook(path)) if path.exists() else []
        written = [question for question in questions if not question.cell.is_test]
        notes = {question.cell.name: _note(question.cell) for question in written}
        links = " · ".join(f"[{question.title}](#{question.cell.name})" for question in written)
        cells = nb.cells
        nb.cells = [new_markdown_cell(f"{ROOM}**To mark:** {links}")] if links else []
        for cell in cells:
            nb.cells.append(cell)
            if note := notes.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                nb.cells.append(new_markdown_cell(note))
        return nb, resources


def _note(cell: Cell) -> str:
    if not cell.is_answer and "MARK SCHEME" not in cell.source:
        return ""
    text = f"```python\n{cell.source}\n```" if cell.type == "code" else cell.source
    return f'<div class="alert alert-info">\n\n*For the marker only*\n\n{text}\n\n</div>'
