"""A student process without `fork`: a fresh interpreter, which gets ready and waits its turn."""

import contextlib
import gc
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from autograder.kit.student.checking.records import parse
from autograder.model.replies import Setup
from autograder.run.endings import READY, interruption_file
from autograder.run.student.kernel import Kernel, silence_standard_streams


def serve(setup: Setup) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    gc.disable()
    kernel = Kernel(setup)
    gc.freeze()
    gc.enable()
    replies.write(READY)
    replies.flush()
    scratch = json.loads(requests.readline())
    if os.name == "nt":
        file = interruption_file(Path(scratch))
        threading.Thread(target=_pass_interruptions_on, args=[file], daemon=True).start()
    kernel.serve(scratch, requests, replies)


def _pass_interruptions_on(file: Path) -> None:
    pause, interrupt = time.sleep, signal.raise_signal  # a check replaces time.sleep for a while
    while True:
        pause(0.05)
        with contextlib.suppress(OSError):
            file.unlink()
            interrupt(signal.SIGINT)


if __name__ == "__main__":
    serve(parse(Setup, json.loads(sys.argv[1])))
