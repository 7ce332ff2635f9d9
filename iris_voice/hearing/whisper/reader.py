"""Gets from Whisper only words that were said. Left alone, it writes some for any noise, and can loop."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from iris_voice.core.audio import Samples
from iris_voice.core.text import words
from iris_voice.hearing.vad import voicing
from iris_voice.hearing.vocabulary import Vocabulary
from iris_voice.hearing.whisper.engine import Encoded, Engine, Reading

# Speech, even one word, holds Silero above 0.85 and peaks higher. Sneezes only spike; barks stay lower.
_CLEAR_VOICE = 0.85
_CLEAR_FRAMES = 4
_CLEAR_PEAK = 0.92
_POSSIBLE_VOICE = 0.5
_CONFIDENT_LOG_PROBABILITY = -0.45
_LOOP_COMPRESSION = 2.4
_CAREFUL_BEAMS = 5


class _Voice(Enum):
    NONE = auto()
    POSSIBLE = auto()
    CLEAR = auto()


@dataclass(frozen=True)
class Heard:
    text: str
    samples: Samples
    clip: Encoded
    is_speech: bool = True
    """False where the sound is likelier to be noise that Whisper put words to."""
    doubt: float | None = None


@dataclass(frozen=True)
class Reader:
    engine: Engine
    vocabulary: Vocabulary
    beams: int = 1

    def read(self, sounds: Sequence[Samples]) -> list[Heard | None]:
        """One result for each sound of up to 30 s: None where there are no words."""
        voices = [_voice(samples) for samples in sounds]
        clips = {
            i: self.engine.encode(sounds[i]) for i, voice in enumerate(voices) if voice is not _Voice.NONE
        }
        heard: list[Heard | None] = [None] * len(sounds)
        if clips:
            readings = self.engine.generate([*clips.values()], beams=self.beams)
            for (index, clip), reading in zip(clips.items(), readings, strict=True):
                if voices[index] is _Voice.CLEAR or _convincing(reading):
                    heard[index] = self._revised(sounds[index], clip, reading)
                elif words(reading.text):
                    heard[index] = Heard(reading.text, sounds[index], clip, is_speech=False)
        return heard

    def _revised(self, samples: Samples, clip: Encoded, reading: Reading) -> Heard | None:
        text = reading.text
        if _loops(text) or not words(text):
            clip = self.engine.encode(samples, whole_window=True)
            text = self.engine.generate([clip], beams=_CAREFUL_BEAMS)[0].text
        if not words(text):
            return None
        if hint := self.vocabulary.hint_for(text):
            (prompted,) = self.engine.generate([clip], hint=hint, beams=self.beams)
            text = self.vocabulary.corrected(text, prompted.text)
        return Heard(text, samples, clip, doubt=reading.doubt)


def _voice(samples: Samples) -> _Voice:
    clear, best = 0, 0.0
    for probabilities in voicing(samples):
        clear += int((probabilities > _CLEAR_VOICE).sum())
        best = float(probabilities.max(initial=best))
        if clear >= _CLEAR_FRAMES and best > _CLEAR_PEAK:
            return _Voice.CLEAR
    return _Voice.POSSIBLE if best > _POSSIBLE_VOICE else _Voice.NONE


def _convincing(reading: Reading) -> bool:
    """Whisper is sure of itself on barks and engines too, but writes them as one word over and over."""
    said = words(reading.text)
    varied = 2 * len(set(said)) > len(said) and not _loops(reading.text)
    return varied and reading.log_probability > _CONFIDENT_LOG_PROBABILITY


def _loops(text: str) -> bool:
    data = text.encode()
    return len(data) > _LOOP_COMPRESSION * len(zlib.compress(data))
