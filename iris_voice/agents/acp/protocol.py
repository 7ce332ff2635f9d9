"""The updates of one ACP turn, as events. Nothing here reads a clock or touches a process."""

from iris_voice.agents.acp.profiles import Profile
from iris_voice.agents.acp.tools import objects
from iris_voice.agents.child import Json
from iris_voice.agents.restarted_reply import Script
from iris_voice.agents.turn import Activity, Failed
from iris_voice.agents.wording import could_not_answer
from iris_voice.core.agent import AgentEvent, ToolResult, Usage

_COUNTS = ("inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens", "totalTokens")


class UpdateParser:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._name = profile, profile.name
        self._script = Script()
        self._calls: dict[str, Json] = {}
        self._running: set[str] = set()
        self._thinking = False
        self._error = ""
        """An error notice. If more text follows, it was only the model quoting one."""

    @property
    def activity(self) -> Activity:
        if self._running:
            return Activity.WORKING
        return Activity.THINKING if self._thinking else Activity.ANSWERING

    def call(self, update: Json) -> Json:
        """All that is known of a tool call, since an update carries only what has changed."""
        known = self._calls.setdefault(str(update.get("toolCallId")), {})
        known.update((key, value) for key, value in update.items() if value is not None)
        return dict(known)

    def feed(self, update: Json, after_pause: bool = False) -> list[AgentEvent | Failed]:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": str(text)}}:
                return self._text(text, after_pause)
            case {"sessionUpdate": "agent_thought_chunk"}:
                self._thinking = True
            case {"sessionUpdate": "tool_call" | "tool_call_update", "toolCallId": str(id)}:
                call = self.call(update)
                events: list[AgentEvent | Failed] = []
                if update["sessionUpdate"] == "tool_call":
                    self._running.add(id)
                    events += self._script.finish()
                if update.get("status") in ("completed", "failed"):
                    self._running.discard(id)
                    events.append(ToolResult(id, _output(call), call["status"] == "failed"))
                return events
        return []

    def finish(self, stop_reason: object) -> list[AgentEvent | Failed]:
        events: list[AgentEvent | Failed] = [*self._script.finish()]
        if self._error:
            events.append(could_not_answer(self._name, self._error.removeprefix("Error: ")))
        elif stop_reason == "refusal":
            events.append(Failed(f"{self._name} refused to answer."))
        elif stop_reason in ("max_tokens", "max_turn_requests", "cancelled"):
            events.append(Failed(f"{self._name} stopped before it had finished."))
        return events

    def _text(self, text: str, after_pause: bool) -> list[AgentEvent | Failed]:
        self._thinking, profile = False, self._profile
        if profile.error and profile.error.match(text):
            self._error += text
            return []
        if profile.notice and profile.notice.match(text):
            if "Retrying" in text:
                self._script.restart()
            return []
        if profile.retries_unannounced and after_pause and self._script.began_like(text):
            self._script.restart()
        held, self._error = self._error, ""
        return [*self._script.add(held + text)]


def _output(call: Json) -> str:
    blocks = objects([item.get("content") for item in objects(call.get("content"))])
    return "\n".join(str(b["text"]) for b in blocks if "text" in b) or str(call.get("rawOutput") or "")


class Meter:
    """ACP counts tokens for the whole session. This gives each turn its share."""

    def __init__(self) -> None:
        self._before = [0] * len(_COUNTS)

    def read(self, usage: object, model: str) -> list[Usage]:
        if not isinstance(usage, dict):
            return []
        now = [count if isinstance(count, int) else 0 for count in map(usage.get, _COUNTS)]
        change = [new - old for new, old in zip(now, self._before, strict=True)]
        self._before = now
        sent, received, read, written, total = now if min(change) < 0 else change
        if total == sent + received:  # This agent's input count includes the cache.
            sent = max(0, sent - read - written)
        return [Usage(model, sent, received, read, written)] if total or sent or received else []
