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
# Whole sentences, recorded and synthetic, cross each of these about once in twenty times or less.
_UNSURE_PROBABILITY = 0.5
_LEADING_PROBABILITY = 0.03
_TRAILING_PROBABILITY = 0.1


class EndingJudge:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._leading = [self._token(f" {word}") for word in _LEADING.split()]
        self._trailing = [self._token(mark) for mark in ("...", ",")]

    def breaks_off(self, tokens: Sequence[int], logits: Sequence[Any]) -> bool:
        """`logits` has a row for each token, and perhaps one for the end."""
        pieces = [self._tokenizer.decode([token]) for token in tokens]
        end = max((at + 1 for at, piece in enumerate(pieces) if re.search(r"\w", piece)), default=0)
        start = max((at for at in range(end) if pieces[at].startswith(" ")), default=0)
        if not 0 < start < end < len(logits):
            return False
        rivals = [token for token in self._leading if token != tokens[start]]
        return (
            _share(logits[start], [tokens[start]]) < _UNSURE_PROBABILITY
            or _share(logits[start], rivals) >= _LEADING_PROBABILITY
            or _share(logits[end], self._trailing) >= _TRAILING_PROBABILITY
        )

    def _token(self, text: str) -> int:
        return int(self._tokenizer.encode(text, add_special_tokens=False).ids[0])


def _share(logits: Any, tokens: list[int]) -> float:
    row = np.array(logits).ravel()
    weights = np.exp(row - row.max())
    return float(weights[tokens].sum() / weights.sum())
