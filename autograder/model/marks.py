"""What a person decides: rubric items, and the marks that are made of them."""

from dataclasses import dataclass, field

from autograder.kit.student.checking.records import Record
from autograder.support import fingerprints

# Decided and kept like a question's mark.
DAYS_LATE = ("", "days late")  # its score is the days
COUNTS = ("", "counts")  # 1 if the work counts, and 0 if it is as good as not submitted
FULL_CREDIT = "full"  # the id of the item of a question whose notes list none
WHOLE_WORK = "work:"  # starts the version of a mark that was given to the files as they came


@dataclass(frozen=True)
class Item(Record):
    id: str
    text: str
    points: float
    removed: bool = False  # it comes back if a mark arrives that gives it
    stamp: str = ""  # of its last change; empty while it is as the marking notes have it
    seen: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mark(Record):
    items: list[str] = field(default_factory=list)
    own: float | None = None  # a score in place of the items' sum
    comment: str = ""
    version: str = ""  # of the answer that it was given to
    by: str = ""
    at: str = ""  # ISO
    stamp: str = ""
    seen: list[str] = field(default_factory=list)  # the stamps of the marks that it replaces
    mistake: str = ""  # the diagnosis, if it was given to everybody who has that

    @property
    def content(self) -> tuple[list[str], float | None, str]:
        return sorted(self.items), self.own, self.comment

    @property
    def is_empty(self) -> bool:
        return self.content == Mark().content

    def score(self, rubric: list[Item], most: float) -> float | None:
        if self.own is not None or not self.items:
            return self.own
        total = sum(item.points for item in rubric if item.id in self.items)
        return round(min(max(total, 0), most), 6)


@dataclass(frozen=True)
class Decision:
    title: str
    most: float
    rubric: list[Item]


DECISIONS = {
    COUNTS: Decision("Does this work count?", 1, [Item("yes", "It counts", 1)]),
    DAYS_LATE: Decision("How many days late?", 366, []),
}


def replaces(change: Mark | Item, stamp: str) -> bool:
    """Whether the author of `change` knew of the one with this stamp.

    A stamp is `PAGE.NUMBER`, and a page knows its own earlier changes.
    """
    page, _, number = stamp.partition(".")
    known = (each.partition(".") for each in [change.stamp, *change.seen])
    return any(other == page and int(n or 0) >= int(number or 0) for other, _, n in known)


def unsigned(*content: object) -> str:
    """A stamp for what was written elsewhere, as in Formgrader."""
    return fingerprints.of_values(*content)[:16]
