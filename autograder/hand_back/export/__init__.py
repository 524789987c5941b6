"""Write an assignment's grades as a plain table, or for import into Canvas or Moodle."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from autograder.errors import FieldlabError
from autograder.hand_back.export import canvas, moodle
from autograder.hand_back.export.fill import decimal, fill
from autograder.model.receipts import read_receipts
from autograder.model.results import Status, StudentTotal
from autograder.support.csv_files import as_text, write_table
from autograder.support.terminal import listing, plural, printable

if TYPE_CHECKING:
    from autograder.model.folder import CourseFolder


def export(
    course: "CourseFolder",
    assignment: str,
    totals: list[StudentTotal],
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
        rows = _plain_table(totals)
        written = sum(total.status is Status.GRADED for total in totals)
    else:
        receipts = read_receipts(course, assignment)
        if to == "moodle":
            form = moodle.read_form(template, column, receipts)
        elif template:
            form = canvas.read_form(template, column or "", assignment, receipts)
        else:
            form = canvas.new_form(column or assignment, totals, receipts)
        written, remarks = fill(form, totals)
        rows = [form.table.header, *form.table.rows]
    write_table(output, rows)
    lines = [f"Wrote {plural(written, 'grade')} to {output}.", *remarks, *_unfinished(totals)]
    return list(map(printable, lines))


def _plain_table(totals: list[StudentTotal]) -> list[list[str]]:
    rows = [["student_id", "name", "score", "max_score", "status", "penalty", "lateness", "reason"]]
    for s in totals:
        score, penalty = "", ""
        if s.status is Status.GRADED and s.score is not None:
            score, penalty = decimal(s.score), decimal(s.penalty)
        numbers = [score, decimal(s.max_score), s.status, penalty]
        before, after = map(as_text, (s.student, s.name)), map(as_text, (s.lateness, s.reason))
        rows.append([*before, *numbers, *after])
    return rows


def _unfinished(totals: list[StudentTotal]) -> list[str]:
    students = defaultdict(list)
    for total in totals:
        if total.status is not Status.GRADED:
            students[total.status].append(total.student)
    return [f"No grade, {status} ({len(ids)}): {listing(ids)}" for status, ids in students.items()]
