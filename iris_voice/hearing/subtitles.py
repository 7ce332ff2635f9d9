"""Timed words as SubRip or WebVTT subtitles."""

import html
import textwrap
from collections.abc import Iterable, Iterator

from iris_voice.hearing.whisper.engine import Span

_LINE_CHARACTERS = 42
_MAX_CUE_CHARACTERS = 78
_MAX_CUE_S = 7.0
_MIN_CUE_S = 1.0


def cues(words: Iterable[Span]) -> list[Span]:
    """Group words into what can be read at a glance, ending with a sentence where possible."""
    grouped: list[Span] = []
    for word in words:
        if grouped and _continues(last := grouped[-1], word):
            grouped[-1] = Span(last.text + word.text, last.start_s, word.end_s)
        else:
            grouped.append(Span(word.text.lstrip(), word.start_s, word.end_s))
    return grouped


def srt(spans: Iterable[Span]) -> Iterator[str]:
    for number, span in enumerate(spans, 1):
        # SubRip has no escapes, so what a player would take for a tag or a time is swapped for a look-alike.
        yield f"{number}\n{_cue(span, ',', span.text.translate(str.maketrans('<>{}', '‹›()')))}"


def vtt(spans: Iterable[Span]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for span in spans:
        yield _cue(span, ".", html.escape(span.text, quote=False))


def _continues(cue: Span, word: Span) -> bool:
    if not any(map(str.isalnum, word.text)) or cue.end_s - cue.start_s < _MIN_CUE_S:
        return True
    ended = cue.text.endswith(tuple(".!?。！？"))
    full = len(cue.text + word.text) > _MAX_CUE_CHARACTERS or word.end_s - cue.start_s > _MAX_CUE_S
    return not (ended or full)


def _cue(span: Span, decimal: str, text: str) -> str:
    lines = "\n".join(textwrap.wrap(text, _LINE_CHARACTERS, break_long_words=False, break_on_hyphens=False))
    end_s = max(span.end_s, span.start_s + 0.01)
    return f"{_clock(span.start_s, decimal)} --> {_clock(end_s, decimal)}\n{lines}\n\n"


def _clock(seconds: float, decimal: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal}{milliseconds:03}"
