"""Whisper on CTranslate2, with a short window.

Whisper pads every clip to 30 s, which is most of its cost, and loses its way in a window that is merely cut.
So only the clip is encoded, and the silence after it comes from a window that was encoded once.
"""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from iris_voice.core.audio import HEARING_RATE, Samples
from iris_voice.core.errors import IrisError
from iris_voice.hearing.whisper.doubt import Doubts
from iris_voice.hearing.whisper.engine import Encoded, Reading, Span, check_language
from iris_voice.hearing.whisper.features import HOP_SAMPLES, WINDOW_COLUMNS, log_mel
from iris_voice.hearing.whisper.memory import give_back

WORKERS = 2
"""Calls that can run at once, so that a voice note never holds up the conversation."""

# oneDNN compiles and keeps a kernel for each length that it meets, so there are only a few.
_STEP_COLUMNS = 50
_PAD_COLUMNS = 75
_MIN_COLUMNS = 250
_POSITION_S = 0.02
# base reads as well from every fourth position of the tail as from all, and breaks down at every sixteenth.
_SPARSE_TAIL_STRIDE = 4
_SPARSE_TAIL_MAX_WIDTH = 512
_MAX_THREADS = 4
_MAX_HINT_TOKENS = 200
_MAX_TOKENS = 448
_TOKENS_PER_S = 16
_LARGE_JOB_S = 8
_WORD = re.compile(r"\s*[^\s，。！？、]+[，。！？、]*|\s*[，。！？、]+")


class Whisper:
    """Keeps nothing between calls, and CTranslate2 queues them, so threads may share one."""

    def __init__(self, folder: Path, language: str) -> None:
        # Decoding waits on memory, not arithmetic, and OpenMP stalls when Piper or the agent takes a core.
        threads = min(max((os.cpu_count() or 1) // WORKERS, 1), _MAX_THREADS)
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", inter_threads=WORKERS, intra_threads=threads
            )
            self._filters = np.load(folder / "filters.npy")
            self._tail = np.load(folder / "tail.npy")
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:
            raise IrisError(f"Cannot load Whisper ({error}). Delete {folder} and try again.") from error
        self._doubts = Doubts(self._tokenizer)
        self._stride = _SPARSE_TAIL_STRIDE if self._tail.shape[1] <= _SPARSE_TAIL_MAX_WIDTH else 1
        known = self._tokenizer.token_to_id(f"<|{language}|>") is not None
        self._language = check_language(language, known=known, multilingual=self._model.is_multilingual)
        give_back()

    def encode(self, samples: Samples, *, whole_window: bool = False) -> Encoded:
        needed = max(len(samples) // HOP_SAMPLES + _PAD_COLUMNS, _MIN_COLUMNS)
        columns = math.ceil(needed / _STEP_COLUMNS) * _STEP_COLUMNS
        columns = WINDOW_COLUMNS if whole_window else min(columns, WINDOW_COLUMNS)
        mel = log_mel(samples, self._filters, columns)[np.newaxis]
        states = np.array(self._model.encode(ctranslate2.StorageView.from_array(mel)))[0]
        language = self._language
        if language == "auto":
            language = self._model.detect_language(self._with_tail([states]))[0][0][0].strip("<|>")
        return Encoded(states, len(samples) / HEARING_RATE, language)

    def generate(self, clips: Sequence[Encoded], *, hint: str = "", beams: int = 1) -> list[Reading]:
        prompts = [[*self._opening(clip, hint), self._special("notimestamps")] for clip in clips]
        # CTranslate2 writes up to half of max_length. This cap is above any rate of speech, and ends a loop.
        tokens = 12 + math.ceil(max(clip.duration_s for clip in clips) * _TOKENS_PER_S)
        greedy = len(clips) == beams == 1
        results = self._model.generate(
            self._with_tail([clip.states for clip in clips]),
            prompts,
            beam_size=beams,
            max_length=min(len(prompts[0]) + 2 * tokens, _MAX_TOKENS),
            return_scores=True,
            return_logits_vocab=greedy,
        )
        if sum(clip.duration_s for clip in clips) > _LARGE_JOB_S:
            give_back()
        return [
            Reading(
                self._tokenizer.decode(result.sequences_ids[0]).strip(),
                result.scores[0],
                self._doubts.at_end(result.sequences_ids[0], result.logits[0], result.scores[0])
                if greedy
                else None,
            )
            for result in results
        ]

    def score(self, clip: Encoded, texts: Sequence[str], *, hint: str = "") -> list[list[float]]:
        aligned = self._align(clip, [self._tokens(text).ids for text in texts], hint)
        return [[math.log(max(p, 1e-20)) for p in result.text_token_probs] for result in aligned]

    def time(self, clip: Encoded, text: str) -> list[Span]:
        tokens = self._tokens(text)
        (aligned,) = self._align(clip, [tokens.ids], "")
        starts = {token: position * _POSITION_S for token, position in reversed(aligned.alignments)}
        ends = [end - 1 for _, end in tokens.offsets]

        def time_at(offset: int) -> float:
            return float(starts.get(bisect_right(ends, offset), clip.duration_s))

        return [Span(word[0], time_at(word.start()), time_at(word.end())) for word in _WORD.finditer(text)]

    def _align(self, clip: Encoded, texts: list[list[int]], hint: str) -> Any:
        opening = self._opening(clip, hint)
        fitting = [tokens[: _MAX_TOKENS - len(opening) - 2] for tokens in texts]
        columns = max(round(clip.duration_s * HEARING_RATE / HOP_SAMPLES), 16)
        return self._model.align(self._with_tail([clip.states] * len(texts)), opening, fitting, columns)

    def _with_tail(self, batch: Sequence[Samples]) -> Any:
        """Bring each clip's states to one length, with positions spread over the silence after it."""
        longest, last = max(map(len, batch)), len(self._tail) - 1
        length = longest + math.ceil((len(self._tail) - longest) / self._stride)
        joined = np.empty((len(batch), length, self._tail.shape[1]), np.float32)
        for row, states in zip(joined, batch, strict=True):
            row[: len(states)] = states
            row[len(states) :] = self._tail[np.linspace(len(states), last, length - len(states), dtype=int)]
        return ctranslate2.StorageView.from_array(joined)

    def _opening(self, clip: Encoded, hint: str) -> list[int]:
        before = [self._special("startofprev"), *self._tokens(hint).ids[-_MAX_HINT_TOKENS:]] if hint else []
        task = (clip.language, "transcribe") if self._model.is_multilingual else ()
        return [*before, *map(self._special, ("startoftranscript", *task))]

    def _special(self, name: str) -> int:
        token = self._tokenizer.token_to_id(f"<|{name}|>")
        if token is None:
            raise IrisError(f"This model's tokenizer.json is not Whisper's: it has no <|{name}|>.")
        return token

    def _tokens(self, text: str) -> Any:
        return self._tokenizer.encode(" " + text.replace("<|", "< "), add_special_tokens=False)
