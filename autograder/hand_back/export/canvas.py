"""Canvas's gradebook file."""

import re
from itertools import takewhile
from pathlib import Path

from autograder.errors import FieldlabError
from autograder.hand_back.export.fill import Form, Person, decimal
from autograder.model.receipts import Receipt
from autograder.model.results import Status, StudentTotal
from autograder.support.csv_files import CsvTable, as_text, fold, read_table
from autograder.support.terminal import listing

ASSIGNMENT_TITLE = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
STUDENT_TITLES = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def read_form(path: Path, column: str, assignment: str, receipts: dict[str, Receipt]) -> Form:
    table = read_table(path, "a Canvas gradebook export", lambda titles: "id" in titles)
    # Canvas reads these titles only as it spells them.
    for title in STUDENT_TITLES:
        if (index := table.find(title)) is not None:
            table.header[index] = title
    id_column = table.header.index("ID")
    names = _columns(table, "Student", "FirstName", "LastName")
    logins = _columns(table, "SIS User ID", "SIS Login ID", "Integration ID")
    people = [
        Person(row, lms_id, " ".join(row[i] for i in names), _logins([row[i] for i in logins]))
        for row in table.rows
        if (lms_id := _user_id(row[id_column]))
    ]
    grades = _grade_column(table, column, assignment)
    # The row of points is above the students, and its label may be translated.
    above = takewhile(lambda row: not _user_id(row[id_column]), table.rows)
    labelled = [row for row in table.rows if "points possible" in map(fold, row[:2])]
    points = [n for row in [*labelled, *above] if (n := table.number(row[grades])) is not None]
    return Form(table, people, _lms_ids(receipts), names, grades, points[0] if points else None)


def new_form(title: str, totals: list[StudentTotal], receipts: dict[str, Receipt]) -> Form:
    """A file with a row for each finished grade."""
    ids = _lms_ids(receipts)
    maximum = max((total.max_score for total in totals), default=0)
    people = []
    for s in totals:
        if s.status is Status.GRADED:
            login = "" if s.student in ids else as_text(s.student)
            row = [s.name or s.student, ids.get(s.student, ""), "", login, "", ""]
            people.append(Person(row, s.student, "", []))
    rows = [["Points Possible", "", "", "", "", decimal(maximum)], *(p.row for p in people)]
    remark = "Canvas makes a new assignment for an unknown title; --template avoids that."
    table = CsvTable("the file", [*STUDENT_TITLES, as_text(title)], rows)
    return Form(table, people, {}, [0], len(STUDENT_TITLES), maximum, remarks=[remark])


def _lms_ids(receipts: dict[str, Receipt]) -> dict[str, str]:
    return {student: r.lms_id for student, r in receipts.items() if r.lms == "canvas"}


def _columns(table: CsvTable, *titles: str) -> list[int]:
    return [index for title in titles if (index := table.find(title)) is not None]


def _logins(cells: list[str]) -> list[str]:
    return cells + [cell.partition("@")[0] for cell in cells]


def _user_id(cell: str) -> str:
    """A spreadsheet may have made 4711 into 4,711 or 4711.00."""
    digits = re.sub(r"[.,'\s]", "", re.sub(r"[.,]00?$", "", cell.strip()))
    return digits if digits.isdigit() else ""


def _grade_column(table: CsvTable, column: str, assignment: str) -> int:
    if column and (index := table.find(column)) is not None:
        return index
    titles = {
        i: m for i, t in enumerate(table.header) if (m := ASSIGNMENT_TITLE.fullmatch(fold(t)))
    }
    wanted = _tokens(column or assignment)
    found = [i for i, title in titles.items() if wanted in (_tokens(title[1]), [title[2]])]
    found = found or [i for i, title in titles.items() if _mentions(_tokens(title[1]), wanted)]
    if len(found) == 1:
        return found[0]
    choices = listing([f'"{table.header[i]}"' for i in found or titles]) or "none"
    raise FieldlabError(
        f"{table.name} has {'several columns' if found else 'no column'} for "
        f"{column or assignment}. Name one with --column; there are: {choices}"
    )


def _tokens(title: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())]


def _mentions(title: list[str], wanted: list[str]) -> bool:
    """`1-bats` fits "Lab 1: Bats" and "Bats", but not "Bats 2"."""
    if len(wanted) > 1 and wanted[0].isdigit() and not any(map(str.isdigit, title)):
        wanted = wanted[1:]
    return set() < set(wanted) <= set(title)
