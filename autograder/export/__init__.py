"""Write an assignment's grades as a plain table, or for import into Canvas or Moodle."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from autograder.collect.receipts import read_receipts
from autograder.errors import FieldlabError
from autograder.export import canvas, moodle
from autograder.export.fill import decimal, fill
from autograder.results import Standing, Status
from autograder.sheets import as_text, write_sheet
from autograder.wording import listing, plural, printable

if TYPE_CHECKING:
    from autograder.folder import CourseFolder


def export(
    course: "CourseFolder",
    assignment: str,
    standings: list[Standing],
    to: Literal["csv", "canvas", "moodle"],
    template: Path | None,
    output: Path,
    column: str | None = None,
) -> list[str]:
    """Returns the lines of a summary. Only a finished grade is written as a number."""
    if template and template.exists() and output.exists() and output.samefile(template):
        raise FieldlabError(f"{output} is the template: choose another name for --output.")
    remarks: list[str] = []
    if to == "csv":
        if template or column:
            raise FieldlabError("--template and --column go with --to canvas or --to moodle.")
        rows = _plain_table(standings)
        written = sum(standing.status is Status.GRADED for standing in standings)
    else:
        receipts = read_receipts(course, assignment)
        if to == "moodle":
            form = moodle.read_form(template, column, receipts)
        elif template:
            form = canvas.read_form(template, column or "", assignment, receipts)
        else:
            form = canvas.new_form(column or assignment, standings, receipts)
        written, remarks = fill(form, standings)
        rows = [form.sheet.header, *form.sheet.rows]
    write_sheet(output, rows)
    lines = [f"Wrote {plural(written, 'grade')} to {output}.", *remarks, *_unfinished(standings)]
    return list(map(printable, lines))


def _plain_table(standings: list[Standing]) -> list[list[str]]:
    rows = [["student_id", "name", "score", "max_score", "status", "penalty", "lateness", "reason"]]
    for s in standings:
        score, penalty = "", ""
        if s.status is Status.GRADED and s.score is not None:
            score, penalty = decimal(s.score), decimal(s.penalty)
        numbers = [score, decimal(s.max_score), s.status, penalty]
        before, after = map(as_text, (s.student, s.name)), map(as_text, (s.lateness, s.reason))
        rows.append([*before, *numbers, *after])
    return rows


def _unfinished(standings: list[Standing]) -> list[str]:
    students = defaultdict(list)
    for standing in standings:
        if standing.status is not Status.GRADED:
            students[standing.status].append(standing.student)
    return [f"No grade, {status} ({len(ids)}): {listing(ids)}" for status, ids in students.items()]
