"""What is on disk, read while the programs that write there may still be running."""

import os
from contextlib import suppress
from pathlib import Path


def contents(*folders):
    """The bytes of every file under the folders, by path. One that goes meanwhile holds nothing."""
    found = {}
    for folder in folders:
        # Unlike `rglob`, this passes over a folder that is deleted as it is entered.
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    if path.is_file():
                        found[path] = path.read_bytes()
    return found


def files_with(marker, *folders):
    """The files that contain some text, in any case."""
    return [path for path, data in contents(*folders).items() if marker.lower().encode() in data.lower()]
