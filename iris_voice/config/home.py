"""Where Iris keeps a user's data. Imports nothing heavy: `iris hook` starts here."""

import os
from pathlib import Path


def iris_home() -> Path:
    """Return `IRIS_HOME`, made private unless it is an existing folder that may have other uses."""
    home = Path(os.environ.get("IRIS_HOME") or "~/.iris").expanduser().absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if home.name == ".iris" and home.stat().st_mode & 0o077:  # Made by hand, to hold a function or a setting.
        home.chmod(0o700)
    return home


def claude_home() -> Path:
    """Return Claude Code's own folder."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
