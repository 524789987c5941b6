""".fieldlab.json: a course folder's format, and the version of each file that was shipped."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.kit.student.checking.records import Record
from autograder.model.stored import read_stored, write_stored

FILE = ".fieldlab.json"
FORMAT = 2  # format 1 had no such file, and held a copy of the engine


@dataclass(frozen=True)
class Manifest(Record):
    shipped: dict[str, str] = field(default_factory=dict)  # a digest, by path


def read_manifest(root: Path) -> Manifest:
    advice = "put back a copy, or delete it, and `fieldlab upgrade` takes every lesson for your own"
    return read_stored(root / FILE, Manifest, FORMAT, advice)


def write_manifest(root: Path, shipped: dict[str, str]) -> None:
    write_stored(root / FILE, Manifest(dict(sorted(shipped.items()))), FORMAT)
