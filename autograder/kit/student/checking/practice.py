"""What stands in for a marker in the practice edition."""

import sys

from . import optional
from .message import LOOKS, Message
from .visible import is_right, recorded

FEWEST_WORDS = 3
_compared: set[str] = set()


def compare(task_id: str, answer: str) -> None:
    """Shows the model answer, once you have written your own."""
    from IPython.display import Markdown, display

    if len(str(answer).split()) < FEWEST_WORDS:
        _compared.discard(task_id)
        Message("todo", "Write your answer between the quotes, and run the cell again.").show()
        return
    _compared.add(task_id)
    Message("noted", "Now compare yours with ours. Other words are fine.").show()
    display(Markdown(recorded()["models"][task_id]))


def progress() -> None:
    """Shows which tasks are done."""
    from IPython.display import Markdown, display

    names = sys._getframe(1).f_globals
    tasks = {
        title: task_id in _compared or is_right(task_id, names)
        for task_id, title in recorded()["titles"].items()
    }
    count = f"{sum(tasks.values())} of {len(tasks)} tasks are done."
    tasks["On your own (optional)"] = bool(optional.done)
    signs = {True: LOOKS["right"][0][0], False: LOOKS["todo"][0][0]}
    lines = [f"**{count}**", "", *(f"{signs[done]} {title}  " for title, done in tasks.items())]
    display(Markdown("\n".join(lines)))
