"""Runs inside Hermes, which has no flag to switch its tools off."""

from importlib import import_module
from typing import Any

_REFUSAL = {"action": "block", "message": "Tools are for projects."}


def register(hermes: Any) -> None:
    # The hook also covers tools from the user's own MCP servers and plugins, which stay on offer.
    hermes.register_hook("pre_tool_call", lambda **_: _REFUSAL)
    import_module("toolsets").create_custom_toolset("hermes-acp", "No tools")
