"""Settle on one piece for each answer cell."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, takewhile

from autograder.repair import text
from autograder.repair.draft import Draft, Piece
from autograder.support import python_source


def merge_copies(draft: Draft) -> None:
    """Several cells claim one answer: it was duplicated or split."""
    for slot, claims in draft.claims().items():
        if len(claims) == 1 or not draft.released[slot].is_answer:
            continue
        draft.note("The answer {} was duplicated or split; the parts with work are kept.", slot)
        distinct: dict[str, Piece] = {}
        for piece in sorted(claims, key=lambda piece: not piece.is_beside(slot)):
            if not draft.is_blank(piece.source, slot):
                distinct.setdefault(text.squeeze(piece.source), piece)
        if not distinct:
            claims[0].source = draft.released[slot].source
        filled = list(distinct.values()) or claims[:1]
        draft.drop(list(set(claims) - set(filled)))
        current = [p for p in filled if not draft.is_from_other_release(p, slot)] or filled
        parts = [p for p in current if draft.defines(p, slot)] or current
        parts = [p for p in parts if p.is_beside(slot)] or parts
        for piece in filled:
            piece.slot = None
        if _are_parts_of_one(draft, parts, slot):
            _join(draft, parts).slot = slot
        else:
            parts[-1].slot = slot
            draft.note("The copies of {} differ; the last counts, as it does when run.", slot)


def _are_parts_of_one(draft: Draft, parts: list[Piece], slot: int) -> bool:
    bound = [name for part in parts for name in python_source.names(part.source).bound]
    return draft.released[slot].type != "code" or len(bound) == len(set(bound))


def _join(draft: Draft, parts: list[Piece]) -> Piece:
    whole = parts[-1]
    attachments = {k: v for part in parts for k, v in part.cell.attachments.items()}
    whole.source = "\n\n".join(part.source for part in parts)
    whole.cell = replace(whole.cell, attachments=attachments)
    draft.drop(parts[:-1])
    return whole


def find_answers_nearby(draft: Draft) -> None:
    """An answer cell is blank or gone, and one of the student's cells sits in its place."""
    draft.locate()
    claims = draft.claims()
    for slot in _unanswered(draft):
        nearby = [piece for piece in draft.own() if piece.is_beside(slot)]
        stub = claims.get(slot, [None])[0]
        if draft.released[slot].type == "code":
            found = _code_answer(draft, nearby, slot, claims)
        else:
            found = _written_answer(draft, nearby, slot, claims)
        if found:
            _adopt(draft, _join(draft, found), slot, stub)


def _code_answer(
    draft: Draft, nearby: list[Piece], slot: int, claims: dict[int, list[Piece]]
) -> list[Piece]:
    stub = draft.released[slot]
    nearby = [p for p in nearby if p.cell.type == "code" or slot not in claims]
    if named := _definers(draft, nearby, slot):
        rivals = _later_missing(draft, named[0], slot, claims)
        if any(draft.wanted[slot] & draft.wanted[rival] for rival in rivals):
            return named[:1]
        return [max(reversed(named), key=lambda piece: _fitness(draft, piece, slot))]
    if slot in claims and python_source.names(stub.source).bound:
        return []
    if slot not in claims and _definers(draft, draft.own(), slot):
        return []  # it has moved
    others = [other for other in _unanswered_beside(draft, nearby, claims) if other != slot]
    code = [
        piece
        for piece in nearby
        if piece.cell.type == "code" and not piece.spare and piece.source.strip()
        if not (piece.cell.name and slot in claims)  # pasted from elsewhere
        if not any(draft.defines(piece, other) for other in others)
    ]
    if not code or _later_missing(draft, code[0], slot, claims):
        return code[:1]
    return [max(code, key=lambda piece: _fitness(draft, piece, slot))]


def _written_answer(
    draft: Draft, nearby: list[Piece], slot: int, claims: dict[int, list[Piece]]
) -> list[Piece]:
    nearby = [piece for piece in nearby if piece.source.strip() and not piece.spare]
    written = [piece for piece in nearby if piece.cell.type != "code"]
    if written and (rivals := _later_missing(draft, written[0], slot, claims)):
        draft.note("Text near the answer {} was shared out in order; please check it.", slot)
        repeats = [b for a, b in pairwise(written) if a.source == b.source]
        if len(written) - len(repeats) > len(rivals):
            draft.drop([piece for piece in repeats if piece.source == written[0].source])
        return written[:1] if slot not in claims or len(written) > len(rivals) else []
    filled = [piece for piece in written if not draft.is_blank(piece.source, slot)]
    # A new cell is a code cell until its type is changed.
    filled = filled or [p for p in nearby if p.cell.type == "code" and text.is_prose(p.source)]
    return list({text.squeeze(piece.source): piece for piece in filled}.values()) or written[:1]


def find_answers_elsewhere(draft: Draft) -> None:
    """A cell anywhere that defines what a blank or missing answer should."""
    claims = draft.claims()
    if not (own := [piece for piece in draft.own() if piece.cell.type == "code"]):
        return
    for slot in _unanswered(draft):
        # Where two questions use one name, a cell belongs to the question above it.
        namesakes = [s for s in draft.answer_slots if draft.wanted[s] & draft.wanted[slot]]
        found = [
            piece
            for piece in _definers(draft, own, slot)
            if piece.slot is None and not draft.is_blank(piece.source, slot)
            if slot == max((s for s in namesakes if s <= piece.before), default=namesakes[0])
        ]
        if found:
            best = max(found, key=lambda piece: _fitness(draft, piece, slot))
            _adopt(draft, best, slot, claims.get(slot, [None])[0])
            if len({text.squeeze(piece.source) for piece in found}) > 1:
                draft.note("Several cells could be the answer {}; the closest match counts.", slot)


def find_answers_in_other_answers(draft: Draft) -> None:
    """One cell holds several answers, and the cells meant for the others are blank."""
    claims = draft.claims()
    unanswered = [slot for slot in _unanswered(draft) if draft.wanted[slot]]
    hosts = [claims[slot][0] for slot in draft.answer_slots if slot in claims] if unanswered else []
    asked = Counter(name for names in draft.wanted.values() for name in names)
    for slot in unanswered:
        wanted = draft.wanted[slot]
        found = [
            p for p in hosts if p.slot != slot and p.cell.type == "code" and draft.defines(p, slot)
        ]
        # A name that two questions share, or that the host's scaffolding sets, is no stray answer.
        if not found or any(asked[name] > 1 for name in wanted):
            continue
        host = found[-1]
        if wanted & python_source.names(draft.released[host.slot or 0].source).bound:
            continue
        parts = [
            part for part in python_source.statements(host.source) if _serves(part, wanted, asked)
        ]
        piece = Piece(replace(host.cell, metadata={}), "\n".join(parts))
        if draft.defines(piece, slot):
            draft.pieces.append(piece)
            _adopt(draft, piece, slot, claims.get(slot, [None])[0])


def _serves(statement: str, wanted: frozenset[str], asked: Counter[str]) -> bool:
    """It defines the answer, or a tool that is nobody else's, and may safely run twice."""
    bound, used = python_source.names(statement)
    is_function = "".join(python_source.code_lines(statement)[:1]).startswith(
        ("def ", "class ", "@")
    )
    if bound & wanted:
        return is_function or not bound & used
    return text.is_import(statement) or (is_function and asked.keys().isdisjoint(bound))


def _adopt(draft: Draft, piece: Piece, slot: int, stub: Piece | None) -> None:
    piece.slot, piece.spare = slot, False
    if stub is None:
        draft.notes.append("Answer cells without their labels were recognised by their content.")
        return
    draft.note("The answer {} was blank, so it was taken from another cell.", slot)
    # What the stub sets up ahead of its first gap may be needed still.
    ready = takewhile(
        lambda part: not text.PLACEHOLDER.search(part), python_source.statements(stub.source)
    )
    stub.source, stub.slot, stub.spare = "\n".join(ready), None, True


def _unanswered(draft: Draft) -> list[int]:
    claims = draft.claims()
    return [
        slot
        for slot in draft.answer_slots
        if all(draft.is_blank(piece.source, slot) for piece in claims.get(slot, []))
    ]


def _unanswered_beside(
    draft: Draft, nearby: list[Piece], claims: dict[int, list[Piece]]
) -> list[int]:
    return [s for s in draft.answer_slots if s not in claims and nearby and nearby[0].is_beside(s)]


def _later_missing(
    draft: Draft, piece: Piece, slot: int, claims: dict[int, list[Piece]]
) -> list[int]:
    """Answers of the same type that share this gap, and so need a cell each, in order."""
    missing = _unanswered_beside(draft, [piece], claims)
    return [s for s in missing if s > slot and draft.released[s].type == draft.released[slot].type]


def _definers(draft: Draft, pieces: list[Piece], slot: int) -> list[Piece]:
    return [p for p in pieces if not (p.spare and p.cell.name) and draft.defines(p, slot)]


def _fitness(draft: Draft, piece: Piece, slot: int) -> tuple[float, ...]:
    return (
        not piece.spare and not draft.is_blank(piece.source, slot),
        piece.cell.type == "code",
        draft.defines(piece, slot),
        text.likeness(piece.source, draft.released[slot].source),
    )


def report_answers(draft: Draft) -> None:
    draft.locate()
    claims = draft.claims()
    for slot in draft.answer_slots:
        if slot not in claims:
            draft.note("The answer {} was not in the notebook, so it counts as blank.", slot)
            continue
        if not claims[slot][0].in_order:
            draft.note("The answer {} was moved back to its place.", slot)
        if claims[slot][0].cell.type != draft.released[slot].type:
            draft.note("The answer {} was changed back to its type of cell.", slot)
