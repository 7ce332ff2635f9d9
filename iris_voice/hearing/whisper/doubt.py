"""Reads from Whisper's second choices whether speech broke off.

Given a sentence that stops short, Whisper bends the last word until it is whole: "in" becomes "Inn" and
"for a" becomes "for it". What it nearly wrote gives that away.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

_LEADING = "the a an my your our to of in for and or but with from at on about that is if um uh"
_GARBLED = -0.8
"""Under this mean for a token, the words are seldom those that were said, so they prove nothing."""


class Doubts:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._leading = [self._token(f" {word}") for word in _LEADING.split()]
        self._trailing = [self._token(mark) for mark in ("...", ",")]

    def at_end(self, tokens: Sequence[int], logits: Sequence[Any], log_probability: float) -> float | None:
        """The probability of a last word that leads on, plus that of a comma or dots after it.

        `logits` has a row for each token, and perhaps one for the end.
        """
        if log_probability < _GARBLED:
            return 1.0
        pieces = [self._tokenizer.decode([token]) for token in tokens]
        end = max((at + 1 for at, piece in enumerate(pieces) if re.search(r"\w", piece)), default=0)
        start = max((at for at in range(end) if pieces[at].startswith(" ")), default=0)
        if not start < end < len(logits):
            return None
        rivals = [token for token in self._leading if token != tokens[start]]
        return _share(logits[start], rivals) + _share(logits[end], self._trailing)

    def _token(self, text: str) -> int:
        return int(self._tokenizer.encode(text, add_special_tokens=False).ids[0])


def _share(logits: Any, tokens: list[int]) -> float:
    row = np.array(logits).ravel()
    weights = np.exp(row - row.max())
    return float(weights[tokens].sum() / weights.sum())
