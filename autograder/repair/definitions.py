"""Bring forward what an answer needs, when the student defined it further down."""

from dataclasses import dataclass, field

from autograder.model.cells import Cell
from autograder.repair import text
from autograder.repair.draft import Draft
from autograder.support import python_source


@dataclass(eq=False)
class Donor:
    """Code of the student's, and the index of the next released code cell below it."""

    source: str
    ahead_of: int | None  # None for code that does not run where it is
    moved: bool = False


@dataclass
class Scope:
    """The names at one point of the notebook."""

    donors: dict[str, Donor]  # the first of the student's cells to define each name
    uses: dict[str, frozenset[str]] = field(default_factory=dict)  # of each name defined so far

    def run(self, cell: Cell) -> Cell:
        if bound := text.bound_by(cell):
            by_student = cell.origin is None or cell.is_answer
            used = python_source.names(cell.source).used if by_student else frozenset()
            self.uses |= dict.fromkeys(bound, used)
        return cell

    def missing(self, needed: frozenset[str], coming: frozenset[str]) -> dict[str, Donor]:
        """The code that defines what is still undefined, in an order that runs, and its cells."""
        seen = set(coming)
        stack: list[str | tuple[str, Donor]] = [*sorted(needed)]
        found = {}
        while stack:
            item = stack.pop()
            if isinstance(item, tuple):
                found[item[0]] = item[1]
            elif item not in seen:
                seen.add(item)
                if item in self.uses:
                    stack += sorted(self.uses[item] - seen)
                elif donor := self.donors.get(item):
                    source = self._definition(donor, item, coming)
                    seen |= python_source.names(source).bound
                    stack += [(source, donor), *sorted(python_source.names(source).used - seen)]
                else:
                    stack.append("*")
        return found

    def _definition(self, donor: Donor, name: str, coming: frozenset[str]) -> str:
        """The whole cell, less what only tries out or overwrites the names that are there."""

        def belongs(statement: str) -> bool:
            bound, used = python_source.names(statement)
            touched = bound | used & coming if name in used else bound | used
            return name in bound or not any(n in self.uses or n in coming for n in touched)

        parts = python_source.statements(donor.source)
        kept = [part for part in parts if text.is_import(part) or belongs(part)]
        return donor.source if kept == parts else "\n".join(kept)


def supply_definitions(draft: Draft, cells: list[Cell]) -> list[Cell]:
    spares = [Donor(p.source, None) for p in draft.own() if p.spare and p.cell.type == "code"]
    own: dict[int, Donor] = {}
    next_given = {}
    below = len(cells)
    for index, cell in reversed(list(enumerate(cells))):
        next_given[index] = below
        if cell.type == "code" and cell.origin is None:
            own[index] = Donor(cell.source, below)
        elif cell.type == "code":
            below = index
    donors = [*reversed(spares), *own.values()]
    if not donors:
        return cells
    scope = Scope(
        {name: donor for donor in donors for name in python_source.names(donor.source).bound}
    )

    def supply(found: dict[str, Donor], slot: int, index: int) -> list[Cell]:
        for source, donor in found.items():
            donor.moved |= source == donor.source
            if donor.ahead_of != next_given[index]:
                draft.note("Code that the answer {} needs was put next to it.", slot)
        return [scope.run(Cell("code", source)) for source in found]

    done = []
    for index, cell in enumerate(cells):
        if cell.origin is not None and cell.is_answer and cell.type == "code":
            bound, used = python_source.names(cell.source)
            done += [*supply(scope.missing(used, bound), cell.origin, index), scope.run(cell)]
            # The rest of a split answer, unless it runs in time where it is.
            rest = scope.missing(draft.wanted[cell.origin] - bound, bound)
            if any(donor.ahead_of != next_given[index] for donor in rest.values()):
                done += supply(rest, cell.origin, index)
        elif index not in own or not own[index].moved:
            done.append(scope.run(cell))
    return done
