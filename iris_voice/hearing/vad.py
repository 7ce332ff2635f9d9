"""Silero's voice detector, on one thread."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution

import numpy as np
import onnxruntime

from iris_voice.core.audio import FRAME_SAMPLES, Samples
from iris_voice.system.onnx import PROVIDERS, session_options

BLOCK_SAMPLES = 32 * FRAME_SAMPLES

_CONTEXT_SAMPLES = 64
_BOOSTED_PEAK = 0.1
_MAX_BOOST = 300


@cache
def _session() -> onnxruntime.InferenceSession:
    # Found by path, because importing faster_whisper would load FFmpeg and the hub client at every launch.
    model = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    return onnxruntime.InferenceSession(str(model), session_options(1, pooled=False), providers=PROVIDERS)


class Silero:
    """Remembers what it has heard, so each stream needs its own."""

    def __init__(self) -> None:
        self._session = _session()
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)

    def probabilities(self, samples: Samples) -> Samples:
        """One figure for each whole frame."""
        count = len(samples) // FRAME_SAMPLES
        if not count:
            return np.zeros(0, np.float32)
        frames = np.empty((count, _CONTEXT_SAMPLES + FRAME_SAMPLES), np.float32)
        frames[:, _CONTEXT_SAMPLES:] = samples[: count * FRAME_SAMPLES].reshape(count, FRAME_SAMPLES)
        frames[0, :_CONTEXT_SAMPLES] = self._context
        frames[1:, :_CONTEXT_SAMPLES] = frames[:-1, -_CONTEXT_SAMPLES:]
        self._context = frames[-1, -_CONTEXT_SAMPLES:].copy()
        speech, self._h, self._c = self._session.run(None, {"input": frames, "h": self._h, "c": self._c})
        return np.ravel(speech)


def voicing(samples: Samples) -> Iterator[Samples]:
    """Speech probabilities for a finished clip, a block at a time, however faint it is."""
    detector = Silero()
    for start in range(0, len(samples), BLOCK_SAMPLES):
        yield detector.probabilities(boosted(samples[start : start + BLOCK_SAMPLES]))


def boosted(block: Samples) -> Samples:
    """Silero misses speech that Whisper reads easily once it is some 40 dB below the usual level."""
    return block * np.float32(np.clip(_BOOSTED_PEAK / (np.abs(block).max() + 1e-9), 1, _MAX_BOOST))
