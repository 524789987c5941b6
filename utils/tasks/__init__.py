"""The three kinds of task. One description feeds the hidden test, check, audit and demo."""

from collections.abc import Callable
from typing import Any

import numpy as np

from utils.tasks.failure import WrongAnswer
from utils.tasks.function import Task
from utils.tasks.typed import Choice, Number

Array = np.ndarray
Random = np.random.Generator
Arguments = tuple[Any, ...]
Function = Callable[..., Any]

__all__ = ["Arguments", "Array", "Choice", "Function", "Number", "Random", "Task", "WrongAnswer"]
