"""A record in a JSON file that names its format."""

import json
from pathlib import Path
from typing import TypeVar

from autograder.errors import FieldlabError
from autograder.kit.student.checking.records import Record, parse
from autograder.support.files import staged

R = TypeVar("R", bound=Record)


def read_stored(path: Path, kind: type[R], format: int, advice: str) -> R:
    """An earlier format lacks some fields, and a missing file all. `advice` is for damage."""
    if not path.is_file():
        return kind()
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") > format:
            raise FieldlabError(f"A newer Fieldlab wrote {path}: upgrade to read it.")
        return parse(kind, stored)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FieldlabError(f"{path} is damaged: {advice}.") from error


def write_stored(path: Path, record: Record, format: int) -> None:
    with staged(path) as fresh:
        fresh.write_text(json.dumps({"format": format, **vars(record)}, default=vars, indent=1))
