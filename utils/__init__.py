"""Reference answers, hidden inputs and known mistakes. Students never get this package."""

from autograder.kit.author.finding import all_tasks, describe

__all__ = ["all_tasks", "describe"]
