"""The child process that downloads the end-of-turn model and converts it."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx  # It also teaches NumPy the bfloat16 in which the weights come.
from safetensors.numpy import load_file

from iris_voice.hearing.cache import fill_as_child
from iris_voice.hearing.ending import graph, model
from iris_voice.system import hub


def _fill(folder: Path) -> None:
    shape, tokenizer, tensors = (
        hub.fetch(model.REPOSITORY, name) for name in ("config.json", "tokenizer.json", "model.safetensors")
    )
    weights = {
        name.removeprefix("model.").removesuffix(".weight"): tensor.astype(np.float32)
        for name, tensor in load_file(tensors).items()
    }
    onnx.save(graph.build(json.loads(shape.read_bytes()), weights, model.MAX_TOKENS), folder / model.GRAPH)
    np.save(folder / model.EMBEDDINGS, weights["embed_tokens"].astype(np.float16))
    shutil.copyfile(tokenizer, folder / model.TOKENIZER)


if __name__ == "__main__":
    fill_as_child(model.TITLE, model.folder(), model.FILES, _fill)
