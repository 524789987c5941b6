""".fieldlab.json: a course folder's format, and the version of each file that was shipped."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from autograder.errors import FieldlabError
from autograder.kit.student.checking.records import Record, parse
from autograder.support.files import staged

FILE = ".fieldlab.json"
FORMAT = 2  # format 1 had no such file, and held a copy of the engine


@dataclass(frozen=True)
class Manifest(Record):
    format: int = FORMAT
    shipped: dict[str, str] = field(default_factory=dict)  # a digest, by path


def read_manifest(root: Path) -> Manifest:
    if not (path := root / FILE).is_file():
        return Manifest()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise FieldlabError("A newer Fieldlab made this course folder: upgrade to use it.")
        return parse(Manifest, stored)
    except (ValueError, KeyError, TypeError) as error:
        raise FieldlabError(
            f"{path} is damaged. Put back a copy, or delete it: then `fieldlab upgrade` takes "
            "every lesson for your own."
        ) from error


def write_manifest(root: Path, shipped: dict[str, str]) -> None:
    with staged(root / FILE) as fresh:
        fresh.write_text(json.dumps(vars(Manifest(shipped=shipped)), indent=1, sort_keys=True))
