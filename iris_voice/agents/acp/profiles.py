"""How each ACP agent is started, and where it departs from the protocol."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from iris_voice.agents.child import locate
from iris_voice.config.agents import AgentsSettings
from iris_voice.core.errors import IrisError


@dataclass(frozen=True)
class Profile:
    name: str
    command: tuple[str, ...]
    install: str
    sign_in: str = "Run it in a terminal to sign in."
    without_tools: tuple[str, ...] = ()
    """The flags that switch off all of its tools, if it has any."""
    everyday_env: Mapping[str, str] = field(default_factory=dict)
    """Variables that take its tools away. Unlike flags, a version that doesn't know them runs on."""
    notice: re.Pattern[str] | None = None
    """How its own remarks begin, which it sends as if the model had said them."""
    error: re.Pattern[str] | None = None
    """The same for its errors."""
    retries_unannounced: bool = False
    """After a dropped stream it pauses, and then sends the reply again from the start."""
    forget: Callable[[str], None] | None = None
    """Deletes a session from the agent's own records."""


def profiles(settings: AgentsSettings) -> dict[str, Profile]:
    known = {
        "hermes": Profile(
            "Hermes",
            (*settings.hermes, "acp"),
            "Install it with: uv tool install 'hermes-agent[acp]'",
            "Run hermes setup in a terminal.",
            # It loads every plugin that it was shipped with, and the ones that this displaces are tools.
            everyday_env={"HERMES_BUNDLED_PLUGINS": str(Path(__file__).with_name("hermes_plugins"))},
            error=re.compile(r"Error: \S|HTTP \d{3}: \S|API call failed after |Billing or credits exhausted"),
            retries_unannounced=True,
            forget=partial(_forget_hermes, settings.hermes),
        ),
        "copilot": Profile(
            "Copilot",
            (*settings.copilot, "--acp", "--no-ask-user"),
            "Install it with: npm install -g @github/copilot",
            "Run copilot login in a terminal.",
            # An empty list would leave every tool on, so this names a tool that does not exist.
            ("--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions"),
            notice=re.compile(r"(Info|Warning): \S"),
            error=re.compile(r"Error: \S"),
            forget=_forget_copilot,
        ),
    }
    install = "Check its command under [agents.acp] in config.toml."
    return known | {name: Profile(name, command, install) for name, command in settings.acp.items()}


def _forget_hermes(command: tuple[str, ...], session_id: str) -> None:
    program = locate(command, "Its copy of the conversation remains.")
    argv = [*program, "sessions", "delete", "--yes", session_id]
    try:
        subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise IrisError(f"Hermes kept its copy. Run hermes sessions delete {session_id}.") from error


def _forget_copilot(session_id: str) -> None:
    sessions = Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser() / "session-state"
    (sessions / ".session-operation-locks" / f"{session_id}.lock").unlink(missing_ok=True)
    if (sessions / session_id).is_dir():
        shutil.rmtree(sessions / session_id)
