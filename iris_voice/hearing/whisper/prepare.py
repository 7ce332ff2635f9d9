"""The child process that fills a model's cache folder: all of it, or none of it."""

import shutil
import sys
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from filelock import FileLock

from iris_voice.core.audio import HEARING_RATE, Samples
from iris_voice.core.errors import IrisError
from iris_voice.hearing.whisper import weights
from iris_voice.hearing.whisper.convert import convert
from iris_voice.hearing.whisper.features import WINDOW_COLUMNS, log_mel


def prepare(model: str) -> None:
    folder = weights.folder_for(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if weights.is_ready(model):
            return
        print(f"Preparing Whisper {model}. This happens once.", file=sys.stderr)
        source = weights.source_folder(model, accept_converted=True)
        partial = Path(f"{folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            _fill(partial, source)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _fill(folder: Path, source: Path) -> None:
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
    try:
        prepare(sys.argv[1])
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        print(error if isinstance(error, IrisError) else weights.first_line(error))
        sys.exit(1)
