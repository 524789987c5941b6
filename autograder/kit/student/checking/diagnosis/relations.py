"""How a wrong result stands to the right one. A relation has to hold for every wrong result."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compare import Rules, is_table, plain, same, shape
from ..judge import Verdict, is_right
from ..observe import attempt, fresh
from ..values import Opaque
from ..wording import brief, canonical, kind
from . import conditions
from .budget import Budget, changeable, rounds_for
from .inquiry import Inquiry, found

FEWEST_NUMBERS = 3  # to tell a relation from a coincidence
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]


@dataclass(frozen=True)
class Sample:
    got: Any
    want: Any
    arguments: Any


def symptom(inquiry: Inquiry) -> Verdict | None:
    """A sentence on how the results are wrong, and for which inputs."""
    cases = [case for case in inquiry.wrong if case not in inquiry.crashed]
    if not cases or inquiry.check.probe:
        return None
    subject, samples = _wrong_part(inquiry, cases)
    how = relation(list(samples.values()), inquiry.parameters)
    how = how or _as_for_another_argument(inquiry, cases)
    case = inquiry.smallest(samples)
    if not how and (how := form(samples[case])):
        return found("wrong form", f"In the example, {subject} {how}.", case)
    if not how:
        return None
    if when := conditions.when(inquiry, inquiry.wrong):
        return found(how, f"When {when}, {subject} {how}.", case)
    share = len(samples) / len(inquiry.check.cases)
    some = "" if share == 1 else f"for {'most' if share > 0.5 else 'some'} inputs, "
    sentence = f"{some}{subject} {how}."
    return found(how, sentence[0].upper() + sentence[1:], case)


def in_one_example(inquiry: Inquiry) -> Verdict:
    case = inquiry.smallest(inquiry.wrong)
    got, want = inquiry.got(case), inquiry.check.right[case][0]
    if inquiry.check.probe:
        if isinstance(got, str) and isinstance(want, str):
            return found(got, f"We tried your function many times, and found: {got}.", case)
        return found("", "Your function does not do what the task asks for.", case)
    subject, samples = _wrong_part(inquiry, [case])
    count = len(inquiry.check.cases)
    some = "all" if len(inquiry.wrong) == count else f"{len(inquiry.wrong)} of"
    share = f"Your function is wrong for {some} our {count} inputs."
    if detail := _first_difference(samples[case].got, samples[case].want):
        return found("", f"{share} In the example, {subject} {detail}.", case)
    return found("", f"{share} Work through the example by hand, and print each step.", case)


def _wrong_part(inquiry: Inquiry, cases: list[int]) -> tuple[str, dict[int, Sample]]:
    """Of several results that are returned together, the first that is wrong."""
    check = inquiry.check
    samples = {c: Sample(inquiry.got(c), check.right[c][0], check.cases[c]) for c in cases}
    count = check.parts
    if not 1 < count <= len(ORDINALS) or any(
        shape(s.got, 1) != (count,) or is_table(s.got) for s in samples.values()
    ):
        return "your result", samples
    if all(same(s.got[::-1], s.want, check.rules) for s in samples.values()):
        return "your result", samples
    for part in range(count):
        parts = {c: Sample(s.got[part], s.want[part], s.arguments) for c, s in samples.items()}
        if wrong := {c: s for c, s in parts.items() if not same(s.got, s.want, check.rules)}:
            return f"the {ORDINALS[part]} thing that you return", wrong
    return "your result", samples


def relation(samples: list[Sample], parameters: list[str]) -> str:
    """Words that follow the result's name, or nothing."""
    for position, name in enumerate(parameters):
        if len(samples) > 1 and all(same(s.got, plain(s.arguments[position])) for s in samples):
            return f"is just `{name}`, unchanged"
    if all(isinstance(s.got, list) and isinstance(s.want, list) for s in samples):
        for words, holds in _LIST_RELATIONS.items():
            if all(holds(s.got, s.want) for s in samples) and (
                len(samples) > 1 or len(samples[0].want) > 3
            ):
                return words
    pairs = [(_numbers(s.got), _numbers(s.want)) for s in samples]
    if all(got is not None and want is not None for got, want in pairs):
        with np.errstate(all="ignore"):
            if words := next(_numeric_relations(pairs, samples, parameters), ""):
                return words
    if (
        all(isinstance(s.got, list) and isinstance(s.want, list) for s in samples)
        and len(samples) >= 3
    ):
        for words, holds in _ITEM_RELATIONS.items():
            if all(holds(s.got, s.want) for s in samples):
                return words
    is_labelled = all(is_table(s.want) or isinstance(s.want, dict) for s in samples)
    if is_labelled and all(same(s.got, s.want, Rules(ordered=False)) for s in samples):
        return "holds the right things, but in another order"
    return ""


def _items(values: list[Any]) -> Counter[str]:
    return Counter(map(canonical, values))


def _flat(value: Any) -> list[Any]:
    return [item for part in value for item in _flat(part)] if isinstance(value, list) else [value]


def _is_transposed(got: list[Any], want: list[Any]) -> bool:
    return len(shape(got)) == 2 and same(list(map(list, zip(*got, strict=True))), want)


_LIST_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "is empty": lambda got, want: not got,
    "is wrapped in one list or tuple too many": lambda got, want: same(got, [want]),
    "has the right values, but an axis too many": lambda got, want: (
        len(shape(got)) > len(shape(want)) and same(_flat(got), _flat(want))
    ),
    "has its rows and columns swapped": _is_transposed,
    "has the right columns, but in another order": lambda got, want: (
        len(shape(want)) == 2
        and shape(got) == shape(want)
        and _items(list(zip(*got, strict=True))) == _items(list(zip(*want, strict=True)))
    ),
    "has the right values, but in one long line": lambda got, want: same(got, _flat(want)),
    "is in reverse order": lambda got, want: same(got[::-1], want),
    "lacks its last item": lambda got, want: same(got, want[:-1]),
    "lacks its first item": lambda got, want: same(got, want[1:]),
    "has one item too many, at the end": lambda got, want: same(got[:-1], want),
    "has one item too many, at the start": lambda got, want: same(got[1:], want),
    "has only the first of its items": lambda got, want: same(got, want[:1]) or same(got, want[0]),
    "has only the last of its items": lambda got, want: same(got, want[-1:]) or same(got, want[-1]),
    "has the right items, but in another order": lambda got, want: _items(got) == _items(want),
}
_ITEM_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "is right but for its last item": lambda got, want: (
        len(got) == len(want) > 1 and same(got[:-1], want[:-1])
    ),
    "is right but for its first item": lambda got, want: (
        len(got) == len(want) > 1 and same(got[1:], want[1:])
    ),
    "is right in its first item only": lambda got, want: (
        len(got) == len(want) > 1
        and same(got[0], want[0])
        and not any(map(same, got[1:], want[1:]))
    ),
    "repeats items that should be there only once": lambda got, want: (
        len(got) > len(want) == len(_items(want)) and _items(got).keys() == _items(want).keys()
    ),
    "has all the right items, but others too": lambda got, want: _items(want) < _items(got),
    "leaves out some of the right items": lambda got, want: _items(got) < _items(want),
}


def _numbers(value: Any) -> np.ndarray | None:
    if is_table(value) or isinstance(value, str | Opaque) or value is None:
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _numeric_relations(
    pairs: list[Any], samples: list[Sample], parameters: list[str]
) -> Iterator[str]:
    if any(got.shape != want.shape for got, want in pairs):
        reductions: dict[str, Any] = {"the sum": np.sum, "the mean": np.mean}
        for words, reduce in reductions.items():
            if len(pairs) > 1 and all(
                not got.ndim and _close(got, reduce(want)) for got, want in pairs
            ):
                yield f"is one number: {words} of the right ones"
            if len(pairs) > 1 and all(
                not want.ndim and _close(reduce(got), want) for got, want in pairs
            ):
                yield "has several numbers, which are not yet made into one"
        return
    got, want = (
        np.concatenate([array.ravel() for array in side]) for side in zip(*pairs, strict=True)
    )
    if all(np.isnan(g).any() and not np.isnan(w).any() for g, w in pairs):
        yield "holds `nan`, as from 0 / 0, the mean of nothing or the root of a negative number"
    if len(np.unique(want)) < FEWEST_NUMBERS or not np.isfinite(got).all():
        return
    changes = {
        "holds nothing but 0": 0 * want,
        "has the wrong sign": -want,
        "has lost its minus signs": np.abs(want),
        "is the square of the right one": want**2,
        "is the square root of the right one": np.sqrt(want),
        "is 1 minus the right one": 1 - want,
        "is 1 divided by the right one": 1 / want,
        "has lost its decimals": np.trunc(want),
        "is rounded down": np.floor(want),
        **{f"is rounded to {n} decimal{'' if n == 1 else 's'}": want.round(n) for n in range(6)},
    }
    yield from (words for words, changed in changes.items() if _close(got, changed, 1e-10))
    at = np.argmax(np.abs(want))
    if (factor := got[at] / want[at]) and _close(got, factor * want):
        is_share = 0 < factor < 1 and _close(1 / factor, round(1 / factor))
        yield (
            f"is the right one divided by {1 / factor:.4g}"
            if is_share
            else f"is {factor:.4g} times the right one"
        )
    if _close(got, want + (offset := got[0] - want[0])):
        yield f"is too {'large' if offset > 0 else 'small'} by {abs(offset):.4g}"
    for words, counts in _counts(samples, parameters):
        each = np.concatenate([np.full(w.size, n) for n, (_, w) in zip(counts, pairs, strict=True)])
        if _close(got, want * each):
            yield f"is the right one times {words}"
        if _close(got * each, want):
            yield f"is the right one divided by {words}"
    if all(w.ndim == 2 for _, w in pairs):
        columns = {
            tuple(np.flatnonzero(~np.isclose(g, w).all(axis=0)) - w.shape[1]) for g, w in pairs
        }
        if columns == {(-1,)} and max(w.shape[1] for _, w in pairs) > 1:
            yield "is right but for its last column"
    if len({w.shape for _, w in pairs}) == 1 and pairs[0][1].ndim == 1 and len(pairs) > 2:
        (off,) = np.nonzero(np.any([~np.isclose(g, w) for g, w in pairs], axis=0))
        if len(off) == 1 < len(pairs[0][1]):
            yield f"is right but for the item at position {off[0]}"


def _counts(samples: list[Sample], parameters: list[str]) -> Iterator[tuple[str, list[int]]]:
    for position, name in enumerate(parameters):
        values = [sample.arguments[position] for sample in samples]
        if all(type(value) is int for value in values):
            yield f"`{name}`", values
        shapes = [shape(value) for value in values]
        if all(shapes):
            yield f"the length of `{name}`", [each[0] for each in shapes]
        if all(len(each) == 2 for each in shapes):
            yield f"the number of columns in `{name}`", [each[1] for each in shapes]


def _close(got: Any, want: Any, within: float = 1e-6) -> bool:
    return bool(np.allclose(got, want, rtol=within, atol=within * 1e-2))


def _as_for_another_argument(inquiry: Inquiry, cases: list[int]) -> str:
    """As in one step too few: it is right when it is asked for one more."""
    check, cases = inquiry.check, sorted(cases, key=inquiry.check.work.__getitem__)[:8]
    if len(cases) < 5 or not (code := changeable(inquiry.function)):
        return ""
    budget = Budget(code, rounds=len(cases) * rounds_for(check))
    for position, name in enumerate(inquiry.parameters):
        if not all(type(check.cases[case][position]) is int for case in cases):
            continue
        for change, words in [(1, "smaller"), (-1, "larger")]:
            trials = {case: fresh(check.cases[case]) for case in cases}
            for arguments in trials.values():
                arguments[position] += change
            with code.swapped_in(**budget.names):
                budget.renew()
                if all(is_right(check, c, attempt(inquiry.function, a)) for c, a in trials.items()):
                    return f"is the right one for a `{name}` that is one {words}"
    return ""


def form(sample: Sample) -> str:
    """How the kind or the shape is wrong, or nothing."""
    got, want = sample.got, sample.want
    if isinstance(got, Opaque) and ("method" in got.type_name or "function" in got.type_name):
        return "is a function, and not what that gives: brackets are missing after its name"
    if len(shape(want)) == 2 and len(shape(got)) == 1 and got and all(map(shape, got)):
        return "has rows of different lengths"
    if kind(got) != kind(want) or (shape(got) != shape(want) and shape(want)):
        (verb, have), (other, need) = _size(got), _size(want)
        return f"{verb} {have}, where it needs {'to be ' if other == 'is' else ''}{need}"
    if isinstance(want, list) and (flat := _flat(got)) and (right := _flat(want)):
        if all(type(item) is bool for item in flat) and type(right[0]) is not bool:
            return "holds True and False, where it needs other values"
        if len(flat) == len(right) and {kind(item) for item in flat}.isdisjoint(map(kind, right)):
            return f"holds {kind(flat[0])} in each place, where it needs {kind(right[0])}"
    if is_table(want) or isinstance(want, dict | frozenset):
        return _labels(got, want)
    return ""


def _size(value: Any) -> tuple[str, str]:
    sizes = shape(value)
    if not sizes:
        return "is", kind(value)
    if is_table(value):
        return "is", f"{kind(value)} of the shape {sizes}"
    if len(sizes) > 1:
        return "has", f"the shape {sizes}"
    noun = "number" if all(kind(item) == kind(0) for item in value[:20]) else "item"
    return "has", f"{sizes[0]} {noun}{'' if sizes[0] == 1 else 's'}"


def _labels(got: Any, want: Any) -> str:
    sides = [("the column", got.columns, want.columns)] if getattr(want, "ndim", 0) == 2 else []
    noun = "the label" if is_table(want) else "the key" if isinstance(want, dict) else "the member"
    sides.append((noun, getattr(got, "index", got), getattr(want, "index", want)))
    for words, theirs, ours in sides:
        have, need = ({brief(plain(label)) for label in side} for side in (theirs, ours))
        if need - have:
            return f"lacks {words} {min(need - have)}"
        if have - need:
            return f"should not have {words} {min(have - need)}"
    return ""


def _first_difference(got: Any, want: Any) -> str:
    if isinstance(got, list) and isinstance(want, list) and len(got) == len(want) > 1:
        wrong = [n for n, pair in enumerate(zip(got, want, strict=True)) if not same(*pair)]
        if 0 < len(wrong) < len(want):
            return f"first goes wrong at position {wrong[0]}"
    return ""
