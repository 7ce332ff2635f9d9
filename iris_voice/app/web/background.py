"""Starts and stops a page that is served in the background."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from iris_voice.core.errors import IrisError
from iris_voice.surfaces.web.presence import Presence, running
from iris_voice.system.detached import POLL_S, start_detached
from iris_voice.system.programs import module_command

_WAIT_S = 60


def start(home: Path, port: int) -> Presence:
    with FileLock(home / "web.lock"), tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
        if presence := running(home):
            return presence
        command = module_command("iris_voice", "web", "--no-open", f"--port={port}")
        return start_detached("The page", command, errors, lambda: running(home), _WAIT_S)


def stop(presence: Presence) -> None:
    if not presence.alone:
        raise IrisError("The page belongs to an Iris that was started with --web. Quit her to stop it.")
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(presence.pid)
        process.terminate()
        deadline = time.monotonic() + _WAIT_S
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                raise IrisError(f"The page, process {presence.pid}, did not stop within {_WAIT_S} seconds.")
            time.sleep(POLL_S)
