"""What the rest of hearing asks of Whisper, whichever library runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from iris_voice.core.audio import Samples
from iris_voice.core.errors import IrisError


@dataclass(frozen=True)
class Encoded:
    """Up to 30 s of sound after the encoder, ready to be read more than once."""

    states: Any
    duration_s: float
    language: str


@dataclass(frozen=True)
class Reading:
    text: str
    log_probability: float
    """The mean for a token."""
    doubt: float | None = None
    """As in `Transcript`. Known only for one clip and one beam."""


@dataclass(frozen=True)
class Span:
    """Text with the time at which it was said."""

    text: str
    start_s: float
    end_s: float


class Engine(Protocol):
    def encode(self, samples: Samples, *, whole_window: bool = False) -> Encoded:
        """`whole_window` pads to 30 s as in training: several times slower, and a little steadier."""

    def generate(self, clips: Sequence[Encoded], *, hint: str = "", beams: int = 1) -> list[Reading]:
        """Read clips side by side. `hint` is given as the text that came before, which sways spelling."""

    def score(self, clip: Encoded, texts: Sequence[str], *, hint: str = "") -> list[list[float]]:
        """The log probability of each token of each text."""

    def time(self, clip: Encoded, text: str) -> list[Span]:
        """Cut `text` into words, each with the space before it and its time within the clip."""


def check_language(language: str, *, known: bool, multilingual: bool) -> str:
    """Return the language to ask of a model, or say why it can't be."""
    if language != "auto" and not known:
        raise IrisError(f"Whisper has no language {language}. Give a code such as en, de or ja, or auto.")
    if not multilingual and language not in ("en", "auto"):
        raise IrisError(f"This Whisper model knows only English. For {language}, choose one without .en.")
    return language if multilingual else "en"
