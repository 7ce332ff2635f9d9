"""Asks SmolLM2 how likely a person's message is to stop where these words do."""

import re
import weakref
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from iris_voice.core.errors import IrisError
from iris_voice.hearing.cache import missing_from, prepare_in_child
from iris_voice.system import heap
from iris_voice.system.onnx import PROVIDERS, session_options

TITLE = "the end-of-turn model"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = GRAPH, EMBEDDINGS, TOKENIZER = "model.onnx", "embeddings.npy", "tokenizer.json"
MAX_TOKENS = 48

_THREADS = 2
_OPENING = "<|im_start|>user\n"
_STOPS = (".", "?", "!", "<|im_end|>")
_WHISPERS_STOP = re.compile(r"[^\w%]+$")


def folder() -> Path:
    return user_cache_path("iris") / "ending-1" / REPOSITORY.replace("/", "--")


def is_ready() -> bool:
    return not missing_from(folder(), FILES)


class EndingModel:
    """Keeps nothing between calls, so threads may share one."""

    def __init__(self) -> None:
        if not is_ready():
            prepare_in_child(TITLE, "iris_voice.hearing.ending.prepare")
        options = session_options(_THREADS, pooled=False)
        try:
            self._session = onnxruntime.InferenceSession(str(folder() / GRAPH), options, providers=PROVIDERS)
            table = np.load(folder() / EMBEDDINGS, mmap_mode="r")
            # Held open, since the cache may be emptied while she runs.
            file = (folder() / EMBEDDINGS).open("rb")
            weakref.finalize(self, file.close)
            self._embeddings = partial(np.memmap, file, table.dtype, "r", table.offset, table.shape)
            self._tokenizer = Tokenizer.from_file(str(folder() / TOKENIZER))
            self._opening = self._tokenizer.encode(_OPENING).ids
            self._stops = [self._tokenizer.token_to_id(stop) for stop in _STOPS]
            self._tokenizer.encode_special_tokens = True
            self.probability("Hello.")
        except Exception as error:  # Both libraries raise Exception itself.
            raise IrisError(f"Cannot load {TITLE} ({type(error).__name__}). Delete {folder()}.") from error
        heap.trim()

    def probability(self, text: str) -> float:
        said = _WHISPERS_STOP.sub("", text[:1].upper() + text[1:])
        tokens = self._opening + self._tokenizer.encode(said).ids[len(self._opening) - MAX_TOKENS :]
        # Mapped afresh each time, since the table is 57 MB and a sentence needs a few rows.
        embedded = self._embeddings()[tokens].astype(np.float32)
        count = np.array(len(tokens), np.int32)
        inputs = {"embedded": embedded[np.newaxis], "count": count, "last": count[np.newaxis] - 1}
        (following,) = self._session.run(None, inputs)
        return float(following.ravel()[self._stops].sum())
