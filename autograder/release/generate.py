"""nbgrader's own release step, with gaps for scaffolding and without its gradebook writes."""

import copy
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets import import_item

from autograder.cells import Notebook, parse_notebook
from autograder.errors import FieldlabError
from autograder.folder import SILENT, CourseFolder
from autograder.release.gaps import LeaveGaps


def generate(course: CourseFolder, assignment: str, into: Path) -> dict[str, Notebook]:
    """Writes the students' files to `into`. Returns the masters, which keep the hidden tests."""
    layout = CourseDirectory(config=course.config, root=str(course.root), assignment_id=assignment)
    if layout.groupshared:  # nbgrader then sets this folder's permissions
        course.path("release", ".").mkdir(exist_ok=True)
    converter = _Generate(layout, into, config=copy.deepcopy(course.config), log=SILENT)
    try:
        converter.start()
    except NbGraderException as error:
        raise FieldlabError(f"{assignment} cannot be released: {converter.fault or error}") from None
    return converter.masters


class _Generate(GenerateAssignment):
    def __init__(self, layout: CourseDirectory, into: Path, **options: Any) -> None:
        super().__init__(layout, **options)
        self.force = self.no_database = True
        self.masters: dict[str, Notebook] = {}
        self.fault, self._into = "", into
        ours = {ClearSolutions: LeaveGaps, SaveCells: self._keep_master}
        steps = [import_item(s) if isinstance(s, str) else s for s in self.preprocessors]
        self.preprocessors: list[Any] = [ours.get(step, step) for step in steps]

    def _format_dest(self, assignment_id: str, student_id: str, escape: bool = False) -> str:
        return str(self._into)

    def _keep_master(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        self.masters[resources["nbgrader"]["notebook"]] = parse_notebook(copy.deepcopy(notebook))
        return notebook, resources

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            cause = str(error.__context__ or error).strip().partition("\n")[0]
            self.fault = f"in {Path(notebook_filename).name}, {cause}"
            raise
