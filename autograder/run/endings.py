"""Why a student's process ended, in words for the student."""

import signal
from pathlib import Path

READY = b"ready\n"  # its first words, unless it ends before any student code has run

# Exit codes with which it gives up by itself.
ASKED_FOR_INPUT = 71
OUT_OF_MEMORY = 72

# What a person, a batch system or a kernel short of memory sends.
FROM_OUTSIDE = {-getattr(signal, f"SIG{name}", 99) for name in ("KILL", "TERM", "HUP", "BUS")}

NO_KEYBOARD = "It waited for input(), which nobody can answer during grading."


def interruption_file(scratch: Path) -> Path:
    """Stands for Ctrl-C on Windows, which cannot send that to one process."""
    return scratch.with_suffix(".interrupt")


def too_much_memory(megabytes: int) -> str:
    return f"It was stopped for using more than {megabytes:,} MB of memory."


def explain_exit(code: int, memory_mb: int) -> str:
    if code == ASKED_FOR_INPUT:
        return NO_KEYBOARD
    if code == OUT_OF_MEMORY:
        return too_much_memory(memory_mb)
    return "It made Python quit or crash."
