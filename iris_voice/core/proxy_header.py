"""How the proxy knows a request from one of Iris's own agents, whose usage she records herself."""

CLIENT_APP = "iris-voice"
CLIENT_ENV = {"CLAUDE_AGENT_SDK_CLIENT_APP": CLIENT_APP}
"""Claude Code adds this to its User-Agent."""
