"""The three kinds of task. One description feeds the hidden test, check, audit and demo.

A course knows this package as `utils.tasks`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.kit.author.function import Task
from autograder.kit.author.typed import Choice, Number
from autograder.kit.author.wrong_answer import WrongAnswer

Array = np.ndarray
Random = np.random.Generator
Arguments = tuple[Any, ...]
Function = Callable[..., Any]

__all__ = ["Arguments", "Array", "Choice", "Function", "Number", "Random", "Task", "WrongAnswer"]
