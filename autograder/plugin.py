"""Makes nbgrader's commands and Formgrader's buttons do what `fieldlab` does.

nbgrader's preprocessor settings would not be enough: before any preprocessor runs, it has skipped
renamed notebooks, given 0 for missing ones and failed on damaged ones. So the three converters
are taken over whole, but only under a configuration that asks for it.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from traitlets.config import Config

from autograder.errors import FieldlabError
from autograder.folder import CourseFolder

Command = Callable[[CourseFolder, str, Any], list[str]]


def take_over(config: Config) -> None:
    """Call this in nbgrader_config.py."""
    config.Fieldlab.enabled = True
    config.HTMLExporter.preprocessors = ["autograder.servers.model_answers.ShowModelAnswers"]


def _replaces(converter: Any) -> Callable[[Command], Command]:
    original = converter.start

    def install(command: Command) -> Command:
        def start(self: Any) -> None:
            if type(self) is not converter or not self.config.Fieldlab.get("enabled"):
                return original(self)
            course, pattern = (
                CourseFolder(self.config, self.coursedir),
                self.coursedir.assignment_id,
            )
            try:
                matching = [name for name in course.assignments() if fnmatchcase(name, pattern)]
                for assignment in matching or [course.assignment(pattern)]:
                    for line in command(course, assignment, self):
                        self.log.info("%s", line)
            except FieldlabError as error:
                self.log.error("%s", error)
                raise NbGraderException(str(error)) from None
            return None

        converter.start = start
        return command

    return install


@_replaces(GenerateAssignment)
def _release(course: CourseFolder, assignment: str, converter: Any) -> list[str]:
    from autograder.release import release

    return [*release(course, assignment), f"Released {assignment}."]


@_replaces(Autograde)
def _grade(course: CourseFolder, assignment: str, converter: Any) -> list[str]:
    from autograder.grade.assignment import grade

    run = grade(course, assignment, converter.force, only=course.layout.student_id)
    if run.failed:
        raise FieldlabError("\n".join(run.summary()))
    return run.summary()


@_replaces(GenerateFeedback)
def _feedback(course: CourseFolder, assignment: str, converter: Any) -> list[str]:
    from autograder.feedback import write_feedback
    from autograder.standings import read_class

    students = read_class(course, assignment, only=course.layout.student_id)
    write_feedback(course, students)
    return students.summary()
