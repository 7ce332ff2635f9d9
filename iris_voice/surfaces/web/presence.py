"""The note by which a running page is found again, and the addresses that lead to it."""

import os
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil

from iris_voice.surfaces.web.keys import Keys
from iris_voice.system.atomic import write_atomically

_NOTE = "web.json"
_CLOCK_SLACK_S = 2


class Presence(msgspec.Struct, frozen=True):
    pid: int
    started_at: float
    host: str
    port: int
    alone: bool
    """The process does nothing but serve the page."""

    @property
    def address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"


@contextmanager
def announced(home: Path, host: str, port: int, *, alone: bool) -> Iterator[Presence]:
    presence = Presence(os.getpid(), psutil.Process().create_time(), host, port, alone)
    write_atomically(home / _NOTE, msgspec.json.encode(presence).decode())
    try:
        yield presence
    finally:
        if running(home) == presence:
            (home / _NOTE).unlink(missing_ok=True)


def running(home: Path) -> Presence | None:
    with suppress(FileNotFoundError, msgspec.DecodeError, psutil.Error):
        presence = msgspec.json.decode((home / _NOTE).read_bytes(), type=Presence)
        process = psutil.Process(presence.pid)
        same = abs(process.create_time() - presence.started_at) < _CLOCK_SLACK_S
        if same and process.status() != psutil.STATUS_ZOMBIE:
            return presence
    return None


def sign_in_urls(presence: Presence, keys: Keys, tunnels: tuple[str, ...]) -> list[str]:
    addresses = [presence.address, *(f"https://{name.rpartition('://')[2].strip('/ ')}/" for name in tunnels)]
    return [f"{address}?token={keys.token}" for address in addresses]


def open_browser(presence: Presence, keys: Keys) -> threading.Thread:
    """On a thread, since some browsers do not return until they are closed."""
    url = f"{presence.address}?token={keys.ticket()}"
    thread = threading.Thread(target=webbrowser.open, args=[url], daemon=True)
    thread.start()
    return thread
