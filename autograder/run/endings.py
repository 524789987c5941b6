"""Why a student's process ended, in words for the student."""

CONFINED = b"confined\n"  # its first words, unless it ends before any student code has run

# Exit codes with which it gives up by itself.
ASKED_FOR_INPUT = 71
OUT_OF_MEMORY = 72

NO_KEYBOARD = "It waited for input(), which nobody can answer during grading."


def too_much_memory(megabytes: int) -> str:
    return f"It was stopped for using more than {megabytes:,} MB of memory."


def explain_exit(code: int, memory_mb: int) -> str:
    if code == ASKED_FOR_INPUT:
        return NO_KEYBOARD
    if code == OUT_OF_MEMORY:
        return too_much_memory(memory_mb)
    return "It made Python quit or crash."
