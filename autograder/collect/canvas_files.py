"""The people in Canvas's gradebook export, and in its export of a group set."""

import re
from collections import defaultdict
from pathlib import Path

from autograder.errors import FieldlabError
from autograder.model.roster import Person, split_name
from autograder.support.csv_files import CsvTable, read_table

_LOGINS = ["SIS User ID", "SIS Login ID", "Integration ID", "user_id", "login_id"]


def read_gradebook(path: Path) -> CsvTable:
    return read_table(path, "a Canvas gradebook export", lambda titles: "id" in titles)


def people_in(table: CsvTable) -> list[tuple[Person, list[str]]]:
    """Each with their row."""
    ids, logins = table.find("ID", "canvas_user_id"), table.find_all(*_LOGINS)
    names = table.find_all("Student", "name") or table.find_all("LastName", "FirstName")
    found = []
    for row in table.rows:
        if ids is not None and (id := user_id(row[ids])):
            own = [row[column].strip() for column in logins]
            own += [login.partition("@")[0] for login in own]
            first, last = split_name(", ".join(row[column] for column in names))
            found.append((Person(id, first, last, logins=own), row))
    return found


def enrolled_in(table: CsvTable) -> list[Person]:
    """Without the one that Canvas makes for Student View."""
    return [person for person, _ in people_in(table) if person.name != "Test Student"]


def read_groups(path: Path) -> tuple[dict[str, list[str]], list[Person]]:
    """The members' ids by the name of their group, and everybody in the file."""
    needed = {"canvas user id", "group name"}
    table = read_table(path, "Canvas's export of a group set", needed.issubset)
    column, groups = table.find_all("group_name")[0], defaultdict(list)
    for person, row in people_in(table):
        if name := " ".join(row[column].split()):
            groups[name].append(person.id)
    if not groups:
        raise FieldlabError(f"Nobody in {table.name} is in a group.")
    return dict(groups), enrolled_in(table)


def user_id(cell: str) -> str:
    """A spreadsheet may have made 4711 into 4,711 or 4711.00."""
    digits = re.sub(r"[.,'\s]", "", re.sub(r"[.,]00?$", "", cell.strip()))
    return digits if digits.isdigit() else ""
