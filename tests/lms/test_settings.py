from datetime import UTC, datetime
from pathlib import Path

import pytest

from autograder.errors import FieldlabError
from autograder.model.settings import Settings, read_settings

TEMPLATE = (Path(__file__).parents[2] / "fieldlab.toml").read_text()
BERLIN = 'timezone = "europe/berlin"\n'


def read(folder, text):
    (folder / "fieldlab.toml").write_text(text, "utf-8-sig")
    return read_settings(folder)


def test_the_file_is_optional(tmp_path):
    assert read_settings(tmp_path) == Settings()


def test_the_template_sets_one_limit_and_its_examples_work(tmp_path):
    assert read(tmp_path, TEMPLATE) == Settings({"cell_seconds": 10})
    examples = [line[2:] for line in TEMPLATE.split("\n") if " = " in line or line[2:3] == "["]
    settings = read(tmp_path, "\n".join(examples).replace("ll_seconds = 10", "[limits]"))
    assert settings.extensions["1-bats"]["4712"] == datetime(2027, 2, 3, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2027-02-01",
        "2027-02-01 23:59:00",
        "2027-02-01T22:59:00Z",
        '"2027/2/1 11:59 PM"',
        '"1 Feb 2027"',
        '"Monday, February 1, 2027 23:59 CET"',
        '"2027-02-01 23:59 UTC+1"',
        '"2027-02-01 17:59 America/New_York"',
    ],
)
def test_a_date_may_be_spelled_in_many_ways(tmp_path, value):
    due = read(tmp_path, f"{BERLIN}[due]\n1-bats = {value}").due["1-bats"]
    assert due == datetime(2027, 2, 1, 22, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[limit]", "`limit` is unknown .did you mean limits"),
        ("limits = 3", "`limits` has to be a table"),
        ("[limits]\ncell_second = 1", "`limits.cell_second`.*cell_seconds"),
        ("[limits]\nfiles = 1.5", "`limits.files`"),
        ("[limits]\nfiles = true", "`limits.files`"),
        ("[limits]\ncell_seconds = nan", "`limits.cell_seconds`"),
        ("[limits]\nmemory_mb = 0", "`limits.memory_mb`"),
        ('[limits]\ntimezone = "UTC"', "above the first"),
        ('timezone = "Mars"', "`timezone`"),
        ('[late]\npolicy = "half"', "`late.policy`"),
        ('[late]\npolicy = "percent per day"', "`late.percent` is missing"),
        ("[late]\npercent = 110", "`late.percent`"),
        ("[due]\na = 2027-02-01", "`due.a` needs a time zone"),
        (BERLIN + '[due]\na = "01/02/2027"', "`due.a`.*more than one way"),
        (BERLIN + '[due]\na = "1 Feb"', "`due.a`.*year"),
        (BERLIN + '[due]\na = "2027-02-01 10:00 CST"', "CST, a name that several zones share"),
        ("[extensions.a]\n7 = 2", "`extensions.a.7` is a number of days"),
        ("[days_late.a]\njo.doe = 2", "in quotes"),
        ("[due\n", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(FieldlabError, match=message):
        read(tmp_path, text)


def test_a_mistyped_assignment_is_named(tmp_path):
    with pytest.raises(FieldlabError, match="`due.1-bat` is unknown .did you mean 1-bats"):
        read(tmp_path, BERLIN + "[due]\n1-bat = 2027-02-01").check_assignments(["1-bats"])
