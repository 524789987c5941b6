"""A notebook under repair: the student's cells, and which released cell each stands for."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property

from autograder.model.cells import Cell
from autograder.repair import text
from autograder.support import python_source


@dataclass(eq=False)
class Piece:
    """One of the student's cells. A slot is the index of a released cell."""

    cell: Cell
    source: str
    slot: int | None = None  # None for a cell of the student's own
    labelled: bool = False  # its grade id or Jupyter id named the slot
    spare: bool = False  # left out, except for definitions that an answer needs
    shortened: str | None = None  # what still runs of an unlocked cell that they edited
    # Set by `Draft.locate`: the slots of the nearest cells on each side that are in order.
    after: int = -1
    before: int = 0
    in_order: bool = False

    def is_beside(self, slot: int) -> bool:
        return self.after <= slot <= self.before


@dataclass
class Draft:
    released: list[Cell]
    pieces: list[Piece]
    notes: list[str] = field(default_factory=list)

    def claims(self) -> dict[int, list[Piece]]:
        claims: dict[int, list[Piece]] = {}
        for piece in self.pieces:
            if piece.slot is not None:
                claims.setdefault(piece.slot, []).append(piece)
        return claims

    def own(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.slot is None]

    def drop(self, pieces: list[Piece]) -> None:
        if unwanted := set(pieces):
            self.pieces = [piece for piece in self.pieces if piece not in unwanted]

    def note(self, sentence: str, slot: int) -> None:
        """Add a note, with the cell's title in place of `{}`."""
        cell = self.released[slot]
        title = cell.name or cell.source.strip().partition("\n")[0][:40]
        self.notes.append(sentence.format(f'"{title}"'))

    @cached_property
    def answer_slots(self) -> list[int]:
        return [slot for slot, cell in enumerate(self.released) if cell.is_answer]

    @cached_property
    def wanted(self) -> dict[int, frozenset[str]]:
        """For each answer, the names that it is there to define."""
        wanted = dict.fromkeys(self.answer_slots, frozenset[str]())
        known: set[str] = set()
        unnamed = None  # a stub that names nothing leaves that to the cells after it
        for slot, cell in enumerate(self.released):
            if cell.type != "code":
                continue
            bound, used = python_source.names(cell.source)
            known |= bound
            if cell.is_answer:
                gaps = filter(text.PLACEHOLDER.search, python_source.statements(cell.source))
                wanted[slot] = (
                    frozenset(n for gap in gaps for n in python_source.names(gap).bound) or bound
                )
                unnamed = None if bound else slot
            elif unnamed is not None:
                wanted[unnamed] |= used - known
                known |= used
        return wanted

    def defines(self, piece: Piece, slot: int) -> int:
        """How many of an answer's names the piece defines."""
        return len(
            self.wanted[slot] and self.wanted[slot] & python_source.names(piece.source).bound
        )

    def is_blank(self, source: str, slot: int) -> bool:
        return text.lines(source) <= text.lines(self.released[slot].source) | text.STUB_LINES

    def is_intact(self, piece: Piece, slot: int) -> bool:
        released = self.released[slot].source
        return piece.source == released or text.squeeze(piece.source) == text.squeeze(released)

    def is_from_other_release(self, piece: Piece, slot: int) -> bool:
        """nbgrader's checksum describes the cell as it was handed out."""
        sums = [cell.nbgrader.get("checksum") for cell in (piece.cell, self.released[slot])]
        return all(sums) and sums[0] != sums[1]

    def locate(self) -> None:
        """Find the cells that are in order. Of an answer and its test, the answer has moved."""
        claimed = [(p, p.slot) for p in self.pieces if p.slot is not None]
        answers = set(self.answer_slots)
        self._measure_from(_longest_rising([(p, s) for p, s in claimed if s not in answers]))
        in_place = [(p, s) for p, s in claimed if p.in_order or (s in answers and p.is_beside(s))]
        self._measure_from(_longest_rising(in_place))

    def _measure_from(self, landmarks: dict[Piece, int]) -> None:
        after, before = -1, len(self.released)
        for piece in self.pieces:
            piece.after, piece.in_order = after, piece in landmarks
            after = landmarks.get(piece, after)
        for piece in reversed(self.pieces):
            piece.before = before
            before = landmarks.get(piece, before)


def _longest_rising(claims: list[tuple[Piece, int]]) -> dict[Piece, int]:
    """A longest run of rising slots, by patience sorting. Of two copies it takes the first."""
    slots: list[int] = []
    tails: list[Piece] = []
    previous: dict[Piece, Piece | None] = {}
    for piece, slot in claims:
        pile = bisect_left(slots, slot)
        if slots[pile : pile + 1] != [slot]:
            previous[piece] = tails[pile - 1] if pile else None
            slots[pile : pile + 1], tails[pile : pile + 1] = [slot], [piece]
    slot_of, run = dict(claims), {}
    last = tails[-1] if tails else None
    while last:
        run[last], last = slot_of[last], previous[last]
    return run
