"""Transcribes a recording of any length, several passages at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from iris_voice.core.audio import HEARING_RATE, Samples
from iris_voice.hearing.passages import Passage, passages
from iris_voice.hearing.subtitles import cues
from iris_voice.hearing.whisper.engine import Span
from iris_voice.hearing.whisper.reader import Reader

BATCH_PASSAGES = 3
"""The decoder reads all its weights for each token, and a batch shares that reading, at a cost in memory."""


def transcribe(
    reader: Reader, blocks: Iterable[Samples], *, workers: int = 1, batch_size: int = 1, as_cues: bool = False
) -> Iterator[Span]:
    """Yield the text in order: a span for each passage, or with `as_cues`, for each subtitle."""
    source = passages(blocks)
    pending: deque[Future[list[Span]]] = deque()
    pool = ThreadPoolExecutor(workers, "transcribe")
    try:
        while batch := list(islice(source, batch_size)):
            pending.append(pool.submit(_spans, reader, batch, as_cues))
            if len(pending) > workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _spans(reader: Reader, batch: list[Passage], as_cues: bool) -> list[Span]:
    spans = []
    for passage, heard in zip(batch, reader.read([passage.samples for passage in batch]), strict=True):
        if heard and heard.is_speech:
            whole = Span(heard.text, 0, len(passage.samples) / HEARING_RATE)
            parts = cues(reader.engine.time(heard.clip, heard.text)) if as_cues else [whole]
            spans += [Span(p.text, passage.start_s + p.start_s, passage.start_s + p.end_s) for p in parts]
    return spans
