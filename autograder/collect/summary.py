"""What `collect` did, with every file of the download accounted for."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.collect.store import Change
from autograder.support.terminal import listing, plural, printable

SOURCES = {"canvas": "a Canvas download", "moodle": "a Moodle download", "": "a plain folder"}


@dataclass
class Collected:
    lms: str
    changes: dict[str, Change] = field(default_factory=dict)  # by student id
    files: int = 0  # in the submissions
    skipped: dict[str, list[str]] = field(default_factory=dict)  # file names, by the reason
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        counts = Counter(self.changes.values())
        changes = ", ".join(f"{counts[change]} {change}" for change in Change if counts[change])
        lines = [
            f"Found {plural(len(self.changes), 'submission')} ({plural(self.files, 'file')}) "
            f"in {SOURCES[self.lms]}: {changes}."
        ]
        for reason, names in self.skipped.items():
            lines.append(f"Left out {plural(len(names), 'file')} ({reason}): {listing(names)}")
        return [printable(line) for line in lines + self.warnings]
