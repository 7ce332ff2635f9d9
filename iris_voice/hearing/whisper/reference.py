"""Whisper on OpenAI's own library: the reference for accuracy. Needs the `openai-whisper` extra."""

import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import whisper
from safetensors.torch import load_file
from whisper.timing import find_alignment
from whisper.tokenizer import LANGUAGES, get_tokenizer

from iris_voice.core.audio import HEARING_RATE, Samples
from iris_voice.hearing.whisper.engine import Encoded, Reading, Span, check_language
from iris_voice.hearing.whisper.features import HOP_SAMPLES

_RENAMED = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"final_layer_norm": "mlp_ln",
    r"_layer_norm": "_ln",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
}


def load_model(source: Path) -> Any:
    """Build OpenAI's model from the same safetensors that the default engine converts."""
    shape = json.loads((source / "config.json").read_bytes())
    width = shape["d_model"]
    encoder = shape["max_source_positions"], width, shape["encoder_attention_heads"], shape["encoder_layers"]
    decoder = shape["max_target_positions"], width, shape["decoder_attention_heads"], shape["decoder_layers"]
    model = whisper.Whisper(
        whisper.ModelDimensions(shape["num_mel_bins"], *encoder, shape["vocab_size"], *decoder)
    )
    tensors = load_file(source / "model.safetensors")
    tensors.pop("proj_out.weight", None)
    model.load_state_dict({_renamed(name): tensor for name, tensor in tensors.items()})
    return model.eval()


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name


class ReferenceWhisper:
    def __init__(self, source: Path, language: str) -> None:
        self._model = load_model(source)
        known = language in LANGUAGES
        self._language = check_language(language, known=known, multilingual=self._model.is_multilingual)
        # Decoding hangs hooks on the shared model.
        self._turn = threading.Lock()

    def encode(self, samples: Samples, *, whole_window: bool = False) -> Encoded:
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples.copy()), self._model.dims.n_mels)
        with self._turn, torch.no_grad():
            states = self._model.embed_audio(mel[None])
            language = self._language
            if language == "auto":
                odds = self._model.detect_language(states)[1][0]
                language = max(odds, key=odds.get)
        return Encoded((mel, states), len(samples) / HEARING_RATE, language)

    def generate(self, clips: Sequence[Encoded], *, hint: str = "", beams: int = 1) -> list[Reading]:
        options = {"prompt": hint or None, "beam_size": beams if beams > 1 else None, "fp16": False}
        with self._turn:
            results = [
                self._model.decode(clip.states[1], language=clip.language, without_timestamps=True, **options)
                for clip in clips
            ]
        return [Reading(result.text, result.avg_logprob) for (result,) in results]

    def score(self, clip: Encoded, texts: Sequence[str], *, hint: str = "") -> list[list[float]]:
        tokenizer = self._tokenizer(clip)
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}")] if hint else []
        opening = [*before, *tokenizer.sot_sequence_including_notimestamps]
        scores = []
        for tokens in (tokenizer.encode(f" {text}") for text in texts):
            with self._turn, torch.no_grad():
                logits = self._model.logits(torch.tensor([opening + tokens]), clip.states[1])
            steps = logits[0, len(opening) - 1 :, : tokenizer.eot].log_softmax(-1)
            scores.append([float(step[token]) for step, token in zip(steps, tokens, strict=False)])
        return scores

    def time(self, clip: Encoded, text: str) -> list[Span]:
        tokenizer = self._tokenizer(clip)
        columns = round(clip.duration_s * HEARING_RATE / HOP_SAMPLES)
        with self._turn:
            timed = find_alignment(self._model, tokenizer, tokenizer.encode(text), clip.states[0], columns)
        return [Span(word.word, float(word.start), float(word.end)) for word in timed]

    def _tokenizer(self, clip: Encoded) -> Any:
        model = self._model
        return get_tokenizer(model.is_multilingual, num_languages=model.num_languages, language=clip.language)
