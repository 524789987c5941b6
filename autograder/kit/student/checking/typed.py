"""Reads an answer that is typed as a value: a choice among options, or a number."""

import contextlib
import difflib
import hashlib
import math
import re
from typing import Any

from .checks import ChoiceCheck, ChoiceKey, NumberCheck, NumberKey
from .judge import Verdict


class NotUnderstood(ValueError):
    """The answer is no option, or no number."""


def understand(check: ChoiceCheck | NumberCheck, answer: Any) -> Any:
    """The number, the option or the list of options that `answer` stands for."""
    several = isinstance(check, ChoiceCheck) and check.several
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if isinstance(answer, str) and several:
        answer = [part for part in re.split("[,;]", answer) if part.strip()]
    parts = list(answer) if isinstance(answer, list | tuple | set | frozenset) else [answer]
    if not several and len(parts) != 1:
        raise NotUnderstood("Give exactly one answer.")
    if isinstance(check, NumberCheck):
        return _number(parts[0])
    chosen = {_option(check, part) for part in parts}
    return [option for option in check.options if option in chosen] if several else chosen.pop()


def _option(check: ChoiceCheck, written: Any) -> str:
    fitting = [option for option in check.options if _bare(option) == _bare(written)]
    fitting += [option for option in check.options if seal(written, option) in check.spellings]
    if not fitting:
        options = ", ".join(f"`{option}`" for option in check.options)
        text = " ".join(str(written)[:40].replace("`", "").split())
        close = difflib.get_close_matches(text.casefold(), check.options, n=1, cutoff=0.75)
        advice = f"Did you mean `{close[0]}`?" if close else f"Choose from: {options}."
        raise NotUnderstood(f"`{text}` is not among the options. {advice}")
    return fitting[0]


def seal(spelling: Any, option: str) -> str:
    return hashlib.sha256(ascii((_bare(spelling), option)).encode()).hexdigest()[:16]


def judge_typed(key: ChoiceKey | NumberKey, understood: Any) -> Verdict:
    if isinstance(key, NumberKey):
        return _judge_number(key, understood)
    chosen = understood if isinstance(understood, list) else [understood]
    extra = [option for option in chosen if option not in key.right]
    missing = [option for option in key.right if option not in chosen]
    if not extra and not missing:
        return Verdict(True, key.why)
    mistake = key.mistakes[(extra or missing)[0]]
    if extra:
        return Verdict(False, mistake.hint, mistake.name)
    count = "One is" if len(missing) == 1 else f"{len(missing)} are"
    return Verdict(False, f"{count} missing. {mistake.hint}", mistake.name)


def out_of_range(check: ChoiceCheck | NumberCheck, number: Any) -> str:
    """What a graded check may say without the key."""
    if not (isinstance(check, NumberCheck) and check.between):
        return ""
    least, most = check.between
    return (
        "" if least <= number <= most else f"The answer has to lie between {least:g} and {most:g}."
    )


def _judge_number(key: NumberKey, number: float) -> Verdict:
    if math.isclose(number, key.right, abs_tol=key.within):
        return Verdict(True, key.why)
    for wrong, mistake in key.mistakes.items():
        if math.isclose(number, wrong, abs_tol=key.within):
            return Verdict(False, mistake.hint, mistake.name)
    return Verdict(False, "That is not the number we get. Go through it step by step.")


def _number(answer: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return float(answer.strip(" %") if isinstance(answer, str) else answer)
    raise NotUnderstood("Give a plain number, such as `1.5`, without a unit.")


def _bare(option: Any) -> str:
    """An option without letter case, spaces, hyphens or apostrophes; 25.0 is 25."""
    with contextlib.suppress(NotUnderstood):
        return repr(_number(option))
    return re.sub(r"[\s_'’-]+", "", str(option).casefold()).rstrip(".")
