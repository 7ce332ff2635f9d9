"""Finds where the sentences of a transcript begin."""

import re
from itertools import pairwise

from iris_voice.core.wake_lexicon import TITLES

_BREAK = re.compile(r"""\b(\w+)[.?!…]+["'”’)]*\s+(?=[^a-z\s])""")


def sentence_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _BREAK.finditer(text) if found[1].lower() not in TITLES)]


def sentences(text: str) -> list[str]:
    """With the spaces after them, so that they join up to the text."""
    return [text[start:end] for start, end in pairwise([*sentence_starts(text), len(text)])]
