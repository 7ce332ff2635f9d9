"""Keeps a reply's text whole when a dropped stream makes the model begin again, perhaps in other words."""

import re
from itertools import takewhile

from iris_voice.agents.turn import Failed
from iris_voice.core.agent import Text

_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[\n。！？])")
_WORD = re.compile(r"\s*\S+")


def unsaid(said: str, retold: str) -> str | None:
    """What to add to `said` so that it covers `retold`. None when the two cannot safely be joined."""
    if retold.startswith(said) or said.startswith(retold):
        return retold[len(said) :]
    # A function call must be neither spliced from two versions nor made twice.
    calls, brace, prose = said.rpartition("}")
    calls += brace
    if "{" in prose or calls.count("{") != calls.count("}") or not retold.startswith(calls):
        return None
    sentences = _SENTENCE_END.split(prose)
    known = {sentence.strip() for sentence in sentences} - {""}
    fresh = [s for s in _SENTENCE_END.split(retold[len(calls) :]) if s.strip() not in known]
    if fresh:
        pairs = zip(sentences[-1].split(), _WORD.findall(fresh[0]), strict=False)
        shared = "".join(new for _, new in takewhile(lambda pair: pair[0] == pair[1].strip(), pairs))
        fresh[0] = fresh[0][len(shared) :]
    rest = "".join(fresh).lstrip()
    return rest if said[-1].isspace() or not rest else f" {rest}"


class Script:
    """The text of one turn, which may span several messages from the model."""

    def __init__(self) -> None:
        self._said: list[str] = []
        """What has gone out of the present message."""
        self._retold: list[str] | None = None
        """The message's new version, held back until it is complete."""
        self._gap = ""

    def add(self, text: str) -> list[Text | Failed]:
        if self._retold is not None:
            self._retold.append(text)
            return []
        if not text:
            return []
        self._said.append(text)
        gap, self._gap = self._gap, ""
        return [Text(text if text.startswith("\n") else gap + text)]

    def began_like(self, text: str) -> bool:
        """Whether the text could be the opening of the present message, sent again."""
        said, text = "".join(self._said).strip(), text.strip()
        return bool(said and text) and (said.startswith(text) or text.startswith(said))

    def restart(self) -> None:
        self._retold = [] if self._said else None

    def finish(self) -> list[Text | Failed]:
        """The message is complete. Any further text begins a new paragraph."""
        said, retold = "".join(self._said), self._retold
        self._said, self._retold = [], None
        if said:
            self._gap = "\n\n"
        rest = unsaid(said, "".join(retold)) if retold else ""
        if rest is None:
            return [Failed("The connection dropped in the middle of the answer. Please ask again.")]
        return [Text(rest)] if rest else []
