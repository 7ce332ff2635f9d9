"""The hearing models, on threads of their own so that none holds up another."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np

from iris_voice.core.audio import FRAME_SAMPLES, HEARING_RATE, Recognizer, Samples, Transcript, VoiceDetector

_INAUDIBLE = 0.001
"""A peak of -60 dB."""
_THREADS = {"vad": 1, "quick": 2, "careful": 1}
"""A guess that the speaker has outrun can't be stopped, so the next one gets a thread of its own."""


class Ear:
    """One stream's. A transcription that is cancelled before its turn comes costs nothing."""

    def __init__(
        self, detector: VoiceDetector, quick: Recognizer, careful: Callable[[], Awaitable[Recognizer | None]]
    ) -> None:
        self._detector, self._quick, self._careful = detector, quick, careful
        self._inaudible_samples = 0
        self._threads = {name: ThreadPoolExecutor(count, name) for name, count in _THREADS.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for thread in self._threads.values():
            thread.shutdown(wait=False, cancel_futures=True)

    async def probabilities(self, samples: Samples) -> Samples:
        inaudible = np.abs(samples).max() < _INAUDIBLE
        self._inaudible_samples = self._inaudible_samples + len(samples) if inaudible else 0
        if self._inaudible_samples > len(samples) + HEARING_RATE:
            # After a second of this the detector's memory has settled, and waking it is most of an idle cost.
            return np.zeros(len(samples) // FRAME_SAMPLES, np.float32)
        return await asyncio.get_running_loop().run_in_executor(
            self._threads["vad"], self._detector.probabilities, samples
        )

    def transcribe(self, samples: Samples) -> asyncio.Future[Transcript]:
        return asyncio.get_running_loop().run_in_executor(
            self._threads["quick"], self._quick.recognize, samples
        )

    async def revise(self, samples: Samples) -> str:
        """Hear it again with dictation's model. Empty while that one is still loading."""
        if not (careful := await self._careful()):
            return ""
        loop = asyncio.get_running_loop()
        return (await loop.run_in_executor(self._threads["careful"], careful.recognize, samples)).text
