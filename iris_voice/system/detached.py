"""Starts an `iris` command that outlives the one that started it."""

import subprocess
import time
from collections.abc import Callable, Sequence
from typing import IO, TypeVar

from iris_voice.core.errors import IrisError

POLL_S = 0.02
Found = TypeVar("Found")


def start_detached(
    subject: str,
    command: Sequence[str],
    errors: IO[str],
    find: Callable[[], Found | None],
    wait_s: int,
    cwd: str | None = None,
) -> Found:
    """Wait until `find` sees it running. If it fails, its own last words are the error."""
    child = subprocess.Popen(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        start_new_session=True,
    )
    deadline = time.monotonic() + wait_s
    while child.poll() is None and time.monotonic() < deadline:
        if found := find():
            return found
        time.sleep(POLL_S)
    child.terminate()
    errors.seek(0)
    said = errors.read().strip().rpartition("\n")[2].removeprefix("iris: ")
    raise IrisError(said or f"{subject} did not start within {wait_s} seconds.")
