"""A child process that speaks in lines of JSON and never outlives Iris."""

import asyncio
import json
import logging
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from iris_voice.core.errors import IrisError
from iris_voice.core.proxy_header import CLIENT_ENV
from iris_voice.core.text import one_line

log = logging.getLogger(__name__)

Json = dict[str, Any]

MAX_LINE_BYTES = 128 * 1024 * 1024
_EXIT_S = 2.0
_GIVING_WAY = 10
"""Niceness for a tenth of a share. Lower still, a guest would starve when other programs fill the cores."""
_AUTOGROUP_RETRY_S = 0.1
_STDERR_BYTES = 4096

# An agent in the middle of a turn ignores the end of its input, and macOS has no parent-death signal.
# This shell waits on a pipe that only Iris holds, so it wakes however Iris ends.
_WATCHER = 'read _; kill -s TERM -- "-$0" && /bin/sleep 2 && kill -s KILL -- "-$0"'


class Exited(IrisError):
    """The agent's process ended while Iris was waiting on it."""


def locate(command: Sequence[str], remedy: str) -> list[str]:
    """Return the command with its program's full path, so that a project's folder cannot supply one."""
    program = shutil.which(os.path.expanduser(command[0]))  # noqa: PTH111  Path raises on "~nobody".
    if program is None:
        raise IrisError(f"The {command[0]} program was not found. {remedy}")
    return [str(Path(program).absolute()), *command[1:]]


def sayable(complaint: str) -> str:
    """Another program's complaint, short enough to be said aloud."""
    return one_line(complaint)[:300]


class Child:
    def __init__(self, name: str, process: Process, watcher: Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.name = name
        self.stdin, self.stdout = process.stdin, process.stdout
        self._process, self._watcher = process, watcher
        self._stderr = b""
        self._draining = asyncio.create_task(self._drain(process.stderr))
        self._closing: asyncio.Task[None] | None = None

    @classmethod
    async def spawn(cls, name: str, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Self:
        if not cwd.is_dir():
            raise IrisError(f"{name} cannot work in {cwd}, because there is no such folder.")
        # Iris's own tokens, for Slack and Home Assistant, are no business of an agent's.
        env = {
            key: value
            for key, value in env.items()
            if not (key.startswith("IRIS_") and key.endswith("_TOKEN"))
        } | CLIENT_ENV
        try:
            # A session of its own keeps the terminal's Ctrl-C away, and gathers its children in one group.
            process = await asyncio.create_subprocess_exec(
                *argv, cwd=cwd, env=env, limit=MAX_LINE_BYTES, start_new_session=True,
                stdin=PIPE, stdout=PIPE, stderr=PIPE,
            )  # fmt: skip
        except (OSError, ValueError) as error:
            raise IrisError(f"{name} could not be started: {sayable(str(error))}.") from error
        try:
            watcher = await asyncio.create_subprocess_exec(
                "/bin/sh", "-c", _WATCHER, str(process.pid), cwd="/", env={}, start_new_session=True,
                stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL,
            )  # fmt: skip
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
        return cls(name, process, watcher)

    @property
    def alive(self) -> bool:
        return self._process.returncode is None and self._closing is None

    def give_way(self) -> None:
        """Leave the processor to the voice loop whenever both want it."""
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, self._process.pid, os.nice(0) + _GIVING_WAY)
        self._lower_session()

    def _lower_session(self) -> None:
        """Linux shares the processor between sessions first, and this process has its own."""
        if not self.alive:
            return
        with suppress(OSError):
            try:
                Path(f"/proc/{self._process.pid}/autogroup").write_text(str(_GIVING_WAY))
            except BlockingIOError:  # The kernel takes one such change in each tenth of a second.
                asyncio.get_running_loop().call_later(_AUTOGROUP_RETRY_S, self._lower_session)

    def send(self, message: Json) -> None:
        if self.alive and not self.stdin.is_closing():
            self.stdin.write(json.dumps(message).encode() + b"\n")

    async def messages(self) -> AsyncIterator[Json]:
        async for line in self.stdout:
            try:
                message = json.loads(line)
            except ValueError:
                log.debug("%s printed a line that is not JSON", self.name)
                continue
            if isinstance(message, dict):
                yield message

    async def exited(self) -> Exited:
        """Clear up after a process that has gone, and say why it went."""
        await self.close()
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        if (self._process.returncode or 0) > 0 and lines:
            cause = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
            return Exited(f"{self.name} stopped: {sayable(cause)}")
        return Exited(f"{self.name} stopped unexpectedly. Please ask again.")

    async def close(self) -> None:
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        self.stdin.close()
        self._signal(signal.SIGTERM)  # Lets it save its transcript and end the commands that it started.
        await asyncio.wait([self._draining], timeout=_EXIT_S)
        self._signal(signal.SIGKILL)
        with suppress(ProcessLookupError):
            self._watcher.kill()
        await self._watcher.communicate()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), _EXIT_S)
        self._draining.cancel()
        # A grandchild may still hold the pipes, and asyncio has no public way to let go of them.
        self._process._transport.close()  # type: ignore[attr-defined]

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies.
            os.killpg(self._process.pid, number)

    async def _drain(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(65536):
            self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
        await self._process.wait()
