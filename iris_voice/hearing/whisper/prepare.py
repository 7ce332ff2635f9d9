"""The child process that converts a Whisper model and encodes its silent tail."""

import shutil
import sys
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from iris_voice.core.audio import HEARING_RATE, Samples
from iris_voice.hearing.cache import fill_as_child
from iris_voice.hearing.whisper import weights
from iris_voice.hearing.whisper.convert import convert
from iris_voice.hearing.whisper.features import WINDOW_COLUMNS, log_mel


def _fill(name: str, folder: Path) -> None:
    source = weights.source_folder(name, accept_converted=True)
    if (source / "model.bin").is_file():
        for file in [source / "model.bin", source / "config.json", *source.glob("vocabulary.*")]:
            (folder / file.name).symlink_to(file)
    else:
        convert(source, folder)
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    model = ctranslate2.models.Whisper(str(folder), compute_type="int8")
    filters = FeatureExtractor(feature_size=model.n_mels).mel_filters
    window = log_mel(_murmur(), filters, WINDOW_COLUMNS)[np.newaxis]
    np.save(folder / "filters.npy", filters)
    np.save(folder / "tail.npy", np.array(model.encode(ctranslate2.StorageView.from_array(window)))[0])


def _murmur() -> Samples:
    """Two seconds with the pitch and rhythm of a voice, to stand before the silence in the cached tail."""
    seconds = np.arange(2 * HEARING_RATE) / HEARING_RATE
    phase = 2 * np.pi * np.cumsum(130 + 25 * np.sin(2 * np.pi * 0.8 * seconds)) / HEARING_RATE
    voice = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 30))
    return np.asarray(0.1 * voice * np.sin(2 * np.pi * 2 * seconds) ** 2, np.float32)


if __name__ == "__main__":
    name = sys.argv[1]
    fill_as_child(f"Whisper {name}", weights.folder_for(name), weights.PREPARED_FILES, partial(_fill, name))
