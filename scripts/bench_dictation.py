"""Dictation errors and speed, against openai-whisper base at its defaults.

Each clip is one utterance, given whole to the dictation recognizer, with an empty vocabulary. "× real time"
is seconds of sound for each second of work, and must stay above 1.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack

from parts import corpus, whisper_peers
from parts.whisper_peers import peer, timed, word_error_rate

from iris_voice.app.ears import load_dictation_recognizer
from iris_voice.config.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus.add_arguments(parser)
    whisper_peers.add_arguments(parser)
    parser.add_argument("--clips", type=int, default=40)
    args = parser.parse_args()
    clips = corpus.sentences(args.corpus, args.split)[: args.clips]
    references, sound_s = [clip.row["text"] for clip in clips], sum(clip.row["seconds"] for clip in clips)
    print(f"{len(clips)} clips, {sound_s:.0f} s, {len(' '.join(references).split())} words")
    print(f"{'':24}{'WER %':>7}{'× real time':>13}")
    with ExitStack() as stack:
        os.environ["IRIS_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        recognizer = load_dictation_recognizer(Settings())
        engines = {"Iris": timed(lambda samples: recognizer.recognize(samples).text)}
        if args.peer_python:
            engines["openai-whisper base"] = stack.enter_context(
                peer("openai-whisper", "base", args.peer_python)
            )
        for name, run in engines.items():
            texts, seconds = zip(*(run(clip.samples()) for clip in clips), strict=True)
            print(f"{name:24}{word_error_rate(references, list(texts)):7.1f}{sound_s / sum(seconds):13.1f}")


if __name__ == "__main__":
    main()
