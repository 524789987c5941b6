"""Lay out the rebuilt notebook, with the student's own cells where their code still works."""

from collections import defaultdict
from dataclasses import replace

from autograder.cells import Cell
from autograder.repair import text
from autograder.repair.draft import Draft, Piece


def discard_leftovers(draft: Draft) -> None:
    """Copies of a stub would undo the answer, and other homework may overwrite its data."""
    if not (own := draft.own()):
        return
    stubs = {text.squeeze(draft.released[slot].source) for slot in draft.answer_slots}
    answers = {s: text.squeeze(c[0].source) for s, c in draft.claims().items() if s in draft.wanted}
    ours = {name for cell in draft.released for name in _bound(cell)}
    leftovers = []
    for piece in own:
        source = text.squeeze(piece.source)
        copied = source in (answers.get(piece.after), answers.get(piece.before))
        if not source or source in stubs or copied:
            leftovers.append(piece)
        elif piece.cell.is_answer and not piece.labelled and not piece.spare:
            piece.spare = piece.cell.type == "code" and bool(ours & text.names(source).bound)
            if piece.spare:
                draft.notes.append("A cell from another assignment or release was not run.")
    draft.drop(leftovers)


def assemble(draft: Draft) -> list[Cell]:
    claims = draft.claims()
    own_cells = defaultdict(list)
    for piece in draft.own():
        if not piece.spare:
            attachments = piece.cell.attachments if piece.cell.type == "markdown" else {}
            cell = Cell(piece.cell.type, piece.source, attachments=attachments)
            own_cells[_next_slot(draft, piece)].append(cell)
    cells = []
    for slot, cell in enumerate(draft.released):
        if cell.is_answer and slot in claims:
            answer = claims[slot][0]
            attachments = answer.cell.attachments if cell.type == "markdown" else {}
            cell = replace(cell, source=answer.source, attachments=attachments)
        cells += [*own_cells[slot], cell]
    return cells + own_cells[len(draft.released)]


def _next_slot(draft: Draft, piece: Piece) -> int:
    """After restored cells, whose imports and data it may need, but ahead of a restored answer."""
    gap = range(piece.after + 1, piece.before)
    return next((slot for slot in gap if draft.released[slot].is_answer), piece.before)


def supply_definitions(draft: Draft, cells: list[Cell]) -> list[Cell]:
    """Put ahead of each answer what it needs and would otherwise be defined too late, or never."""
    spares = [Cell("code", p.source) for p in draft.own() if p.spare and p.cell.type == "code"]
    own = [cell for cell in cells if cell.origin is None]
    definer = {name: cell for cell in reversed(own + spares) for name in _bound(cell)}
    if not definer:
        return cells
    done: list[Cell] = []
    moved: set[int] = set()
    needs: dict[str, frozenset[str]] = {}  # each name defined so far, and the names that it uses
    for cell in cells:
        if id(cell) in moved:
            continue
        supplied = []
        if cell.is_answer and cell.type == "code" and cell.origin is not None:
            wanted = draft.wanted[cell.origin]
            for donor, source in _missing_definitions(cell, wanted, needs, definer):
                if source == donor.source:
                    moved.add(id(donor))
                supplied.append(Cell("code", source))
            if supplied:
                draft.note("Code that the answer {} needs was put ahead of it.", cell.origin)
        for added in [*supplied, cell]:
            done.append(added)
            by_student = added.origin is None or added.is_answer
            used = text.names(added.source).used if by_student and _bound(added) else frozenset()
            needs |= dict.fromkeys(_bound(added), used)
    return done


def _missing_definitions(
    answer: Cell, wanted: frozenset[str], needs: dict[str, frozenset[str]], definer: dict[str, Cell]
) -> list[tuple[Cell, str]]:
    """Each cell that has something to give, with its statements that do; dependencies first."""
    bound, used = text.names(answer.source)
    seen = set(bound)
    stack: list[str | tuple[Cell, str]] = [*sorted(used | wanted)]
    found: dict[str, Cell] = {}
    while stack:
        name = stack.pop()
        if isinstance(name, tuple):
            found.setdefault(name[1], name[0])
        elif name not in seen:
            seen.add(name)
            if name in needs:
                stack += sorted(needs[name] - seen)
            elif name in definer:
                source = _definition(definer[name], name, bound | needs.keys())
                seen |= text.names(source).bound
                stack += [(definer[name], source), *sorted(text.names(source).used - seen)]
            elif name in used:
                stack.append("*")
    return [(donor, source) for source, donor in found.items()]


def _definition(donor: Cell, name: str, taken: frozenset[str]) -> str:
    """The whole cell, unless it also tries out or overwrites what is there already."""
    parts = text.statements(donor.source)
    kept = [
        part
        for part in parts
        if name in text.names(part).bound
        or text.is_import(part)
        or not (text.names(part).bound & taken or _only_tries(part, name, taken))
    ]
    return donor.source if kept == parts else "\n".join(kept)


def _only_tries(statement: str, name: str, taken: frozenset[str]) -> bool:
    used = text.names(statement).used
    return name not in used and bool(used & taken)


def _bound(cell: Cell) -> frozenset[str]:
    return text.names(cell.source).bound if cell.type == "code" else frozenset()
