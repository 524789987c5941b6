"""Reads an answer that is typed as a value: a choice among options, or a number."""

import contextlib
import math
import re
from typing import Any

from course.checking.judge import Data, Verdict


class NotUnderstood(ValueError):
    """The answer is no option, or no number. The message does not quote it."""


def understand(task: Data, answer: Any) -> Any:
    """The number, the option or the list of options that `answer` stands for."""
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if isinstance(answer, str) and task.get("several"):
        answer = [part for part in re.split("[,;]", answer) if part.strip()]
    parts = list(answer) if isinstance(answer, list | tuple | set | frozenset) else [answer]
    if not task.get("several") and len(parts) != 1:
        raise NotUnderstood("Give exactly one answer.")
    if task["kind"] == "number":
        return _number(parts[0])
    spellings = {_bare(option): option for option in task["options"]}
    spellings |= {_bare(spelling): option for spelling, option in task["spellings"].items()}
    if any(_bare(part) not in spellings for part in parts):
        options = ", ".join(f"`{option}`" for option in task["options"])
        raise NotUnderstood(f"That is not among the options. Choose from: {options}.")
    chosen = {spellings[_bare(part)] for part in parts}
    return [o for o in task["options"] if o in chosen] if task["several"] else chosen.pop()


def judge_typed(task: Data, understood: Any) -> Verdict:
    """Needs the key, which only the practice edition and the hidden tests have."""
    key = task["key"]
    if task["kind"] == "number":
        for value, name, hint in [(key["right"], "", key["why"]), *key["mistakes"]]:
            if math.isclose(understood, value, abs_tol=key["within"]):
                return Verdict(not name, hint, name)
        return Verdict(False, "That is not the number we get. Go through it step by step.")
    chosen = understood if task["several"] else [understood]
    extra = [option for option in chosen if option not in key["right"]]
    missing = [option for option in key["right"] if option not in chosen]
    if not extra and not missing:
        return Verdict(True, key["why"])
    name, hint = key["mistakes"][(extra or missing)[0]]
    return Verdict(False, hint, name)


def _number(answer: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return float(answer.strip(" %") if isinstance(answer, str) else answer)
    raise NotUnderstood("Give a plain number, such as `1.5`, without a unit.")


def _bare(option: Any) -> str:
    """An option without letter case, spaces, hyphens or apostrophes; 25.0 is 25."""
    with contextlib.suppress(NotUnderstood):
        return repr(_number(option))
    return re.sub(r"[\s_'’-]+", "", str(option).casefold()).rstrip(".")
