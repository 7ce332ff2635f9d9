"""Runs another program to its end, without a shell and within a deadline."""

import subprocess
import sys
from collections.abc import Sequence

from iris_voice.core.errors import IrisError


def module_command(module: str, *arguments: str) -> list[str]:
    """-P keeps a folder named iris_voice, in whichever project is open, from being what runs."""
    return [sys.executable, "-P", "-m", module, *arguments]


def run(
    command: Sequence[str], timeout_s: float, *, given: str = "", remedy: str = "", cwd: str | None = None
) -> subprocess.CompletedProcess[str]:
    """Its exit status is the caller's to judge. `remedy` is for a program that can't be started."""
    try:
        return subprocess.run(
            command,
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout_s,
            cwd=cwd,
        )
    except subprocess.TimeoutExpired as error:
        raise IrisError(f"{command[0]} gave no answer in {timeout_s:g} seconds.") from error
    except OSError as error:
        raise IrisError(f"{command[0]} cannot be run: {error.strerror}. {remedy}".strip()) from error
