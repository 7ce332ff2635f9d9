"""Measure turn-taking from outside, through a virtual sound card, for Iris and for Pipecat.

    python scripts/bench_turns.py CORPUS --pipecat PYTHON [--measures delay cut-ins ...] [--count N]

PYTHON is that of an environment with `pipecat-ai[local,whisper,anthropic,piper]`, which needs PortAudio's
headers to install. The room needs PulseAudio and espeak-ng. Both systems get the same Whisper base.en
weights, Piper voice and recordings. The model is a loopback stand-in, which Iris reaches through the real
`claude`. Each measure starts the system afresh, and one uncounted turn warms it up.

--everything also switches on all that `parts/turns/everything.py` describes.

delay      From the labelled end of a recorded command to the first sound from the speaker, with an instant
           model. Also the requests for each turn, Iris's own times by stage, and resident memory afterwards.
           A turn that was answered before it ended, or not in 8 s, is counted apart.
slow       The same, with 400 ms to the model's first word and then 20 ms a word.
cut-ins    Sentences with a pause of 0.3 to 1.7 s inside: a cut-in is any sound before the sentence ends.
           The corpus's real ones, and the synthetic ones in `parts/turns/paused.py`.
talk-over  From the start of a command spoken over a long reply to the last sound before 400 ms of silence;
           with headphones, and with echo at -8 dB. The start is the first 10 ms within 30 dB of the loudest,
           since some labels fall in the room's noise up to 0.3 s earlier.
echo       With echo at -8 dB and replies that say her name: requests made after a reply began.
device     From the sound card's return, after 3 s away, to the microphone being open; then a turn must work.
launch     From starting the process to its first `modes` event.
asleep     Processor time while asleep in a quiet room (Pipecat cannot sleep, so it idles).
"""

import argparse
import sys
import time
from collections import defaultdict
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from parts import corpus
from parts.turns.paused import paused_sentences
from parts.turns.rig import room_with

from tests.support.api import Reply
from tests.support.soundcard import RATE

ECHO_DB = -8
ANSWERS = [
    "Sure, that will be ready in five minutes.",
    "Your order is on its way.",
    "I can do that for you right now.",
    "That one is a good choice for the morning.",
]
LONG_ANSWER = (
    "Coffee was first grown in the highlands of Ethiopia and carried over the sea to Yemen where it was "
    "roasted and brewed much as it is now and from there it travelled along the trade routes to Cairo and "
    "Istanbul and Venice and London where houses were opened for drinking it and arguing about the news."
)
NAMED_ANSWERS = [
    "Iris here. Your coffee is coming, and you can ask me for anything else.",
    "Just say, Iris, what time is it? Or say, Iris, stop.",
    "Hey Iris, set a timer for two minutes. That is all you need to say to me.",
]


def commands(args, count):
    """Yield each command's samples, cut close, with the times at which its speech starts and ends."""
    for clip in islice(cycle(corpus.clips(args.corpus, "commands", args.split)), count):
        yield close_cut(clip)


def close_cut(clip):
    start, end = clip.row["speech_start"], clip.row["speech_end"]
    cut = max(0, start - 0.3)
    return clip.samples()[round(cut * RATE) : round((end + 0.6) * RATE)], start - cut, end - cut


def onset_s(samples):
    powers = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    return np.argmax(powers > powers.max() / 1000) * 160 / RATE


def warm_up(room, args):
    room.api.reply = "Hello there."
    samples, _, end = next(commands(args, 1))
    room.first_sound(room.say(samples) + end, 20)
    room.settle(1.5)


def spread(seconds):
    if not len(seconds):
        return "no figure"
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, n={len(seconds)}"


def delay(system, args, **pace):
    delays, early, unanswered = [], 0, 0
    with room_with(system, args) as room:
        warm_up(room, args)
        requests, started = len(room.api.requests), time.monotonic()
        for answer, (samples, _, end) in zip(cycle(ANSWERS), commands(args, args.count), strict=False):
            room.api.reply = Reply(answer, **pace)
            began = room.say(samples)
            sound = room.first_sound(began + end)
            if room.card.speaker.sound_times(began, began + end):
                early += 1
            elif sound is None:
                unanswered += 1
            else:
                delays.append(sound - began - end)
            room.settle()
        yield f"{spread(delays)}; cut in on {early}, silent on {unanswered}"
        if args.each:
            yield "each, ms: " + " ".join(f"{seconds * 1000:.0f}" for seconds in delays)
        yield f"{(len(room.api.requests) - requests) / args.count:.2f} requests a turn"
        yield f"{room.resident_mb():.0f} MB resident"
        stages = defaultdict(list)
        for event in room.named("timing", started):
            for stage, ms in event["stages"].items():
                stages[stage].append(ms)
        if stages:
            yield "median ms by stage: " + ", ".join(f"{k} {np.median(v):.0f}" for k, v in stages.items())
    return np.median(delays) if delays else None


def slow(system, args):
    return delay(system, args, first_delay_s=0.4, word_delay_s=0.02)


def cut_ins(system, args):
    recorded = [
        (clip.path.name, *close_cut(clip)[::2])
        for clip in corpus.clips(args.corpus, "turns", args.split)
        if any(0.3 <= point.get("silence", 0) <= 1.7 for point in clip.row.get("points", ()))
    ]
    synthetic = [(label, samples, len(samples) / RATE) for label, samples in paused_sentences(args.count)]
    with room_with(system, args) as room:
        warm_up(room, args)
        room.api.reply = ANSWERS[1]
        for kind, cases in (("recorded", recorded[: args.count]), ("synthetic", synthetic)):
            failed, unanswered, requests = [], 0, len(room.api.requests)
            for label, samples, end in cases:
                began = room.say(samples)
                unanswered += room.first_sound(began + end) is None
                if room.card.speaker.sound_times(began, began + end):
                    failed.append(label)
                    time.sleep(2)  # The rest of the sentence may get an answer of its own.
                room.settle()
            each = (len(room.api.requests) - requests) / max(1, len(cases))
            counts = f"cut in on {len(failed)} of {len(cases)}, silent on {unanswered}"
            yield f"{kind}: {counts}; {each:.2f} requests a turn"
            if args.each and failed:
                yield "cut in on: " + ", ".join(failed)


def talk_over(system, args):
    for label, echo_db in (("headphones", None), (f"echo at {ECHO_DB} dB", ECHO_DB)):
        times, missed = [], 0
        with room_with(system, args, echo_db=echo_db) as room:
            warm_up(room, args)
            for index, (question, interruption) in enumerate(pairwise(commands(args, args.count + 1))):
                room.api.reply = LONG_ANSWER
                sound = room.first_sound(room.say(question[0]) + question[2])
                time.sleep(0.6 + index % 4 * 0.4)
                room.api.reply = "Fine."
                began = room.say(interruption[0])
                start = began + onset_s(interruption[0])
                gaps = pairwise([start, *room.card.speaker.sound_times(start), float("inf")])
                last = next(before for before, after in gaps if after - before > 0.4)
                if sound is None or last == start:
                    missed += 1
                else:
                    times.append(last + 0.01 - start)
                room.first_sound(began + interruption[2], 4)
                room.settle(1.2)
        yield f"{label}: {spread(times)}; not speaking at the time in {missed}"
        if args.each:
            yield "each, ms: " + " ".join(f"{seconds * 1000:.0f}" for seconds in times)


def echo(system, args):
    caused, answered, broken_off = 0, 0, 0
    with room_with(system, args, echo_db=ECHO_DB) as room:
        for answer, (samples, _, end) in zip(cycle(NAMED_ANSWERS), commands(args, args.count), strict=False):
            room.api.reply = answer
            if (sound := room.first_sound(room.say(samples) + end)) is None:
                continue
            answered += 1
            requests = len(room.api.requests)
            room.api.reply = Reply()  # Or an assistant that answers itself would never stop.
            room.settle(2.5)
            caused += len(room.api.requests) > requests or bool(room.named("heard", sound + 0.5))
            broken_off += room.card.speaker.sound_times(sound)[-1] - sound < 2
    yield f"her own voice caused a turn after {caused} of {answered} replies, and broke off {broken_off}"


def device(system, args):
    times, answered, trials = [], 0, min(args.count, 3)
    with room_with(system, args) as room:
        warm_up(room, args)
        for rate, (samples, _, end) in zip((24_000, 16_000, 48_000), commands(args, trials), strict=False):
            room.card.unplug()
            time.sleep(3)
            returned = time.monotonic()
            room.card.replug(rate)
            try:
                room.card.wait_for_listener(10)
            except TimeoutError:
                break
            times.append(time.monotonic() - returned)
            time.sleep(1.5)
            room.settle(1.5)
            answered += room.first_sound(room.say(samples) + end) is not None
            room.settle()
    yield f"{spread(times)}; answered afterwards in {answered} of {trials}"


def launch(system, args):
    times = []
    for _ in range(min(args.count, 5)):
        with room_with(system, args) as room:
            times.append(room.named("modes")[0]["at"] - room.launched)
    yield spread(times)


def asleep(system, args):
    with room_with(system, args, "--asleep") as room:
        time.sleep(10)
        before = room.cpu_s()
        time.sleep(20)
        own, children = (room.cpu_s() - before) / 20
        yield f"{own:.1%} of a core, and {children:.1%} in children; {room.resident_mb():.0f} MB resident"


MEASURES = {
    measure.__name__.replace("_", "-"): measure
    for measure in (delay, slow, cut_ins, talk_over, echo, device, launch, asleep)
}


def report(label, lines):
    """Print a measure's lines as they come, and return its result."""
    while True:
        try:
            print(f"{label:<20}{next(lines)}", flush=True)
        except StopIteration as done:
            return done.value


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    corpus.add_arguments(parser)
    parser.add_argument("--pipecat", type=Path, metavar="PYTHON", help="without it, only Iris is measured")
    parser.add_argument("--systems", nargs="+", choices=["iris", "pipecat"])
    parser.add_argument("--measures", nargs="+", choices=[*MEASURES, "all"], default=["delay"])
    parser.add_argument("--count", type=int, default=6, help="turns for each measure")
    parser.add_argument("--iris-flags", default="", metavar="FLAGS", help="as in --iris-flags='--rate 200'")
    parser.add_argument("--everything", action="store_true", help="every other surface on; not for launch")
    parser.add_argument("--each", action="store_true", help="also print each turn's result")
    args = parser.parse_args()
    systems = args.systems or ["iris", *(["pipecat"] if args.pipecat else [])]
    if "pipecat" in systems and not args.pipecat:
        parser.error("measuring Pipecat needs --pipecat")
    args.pipecat = args.pipecat and args.pipecat.absolute()
    for name in MEASURES if "all" in args.measures else args.measures:
        medians = {system: report(f"{name} {system}", MEASURES[name](system, args)) for system in systems}
        if medians.get("iris") and medians.get("pipecat"):
            print(f"{name:<20}Pipecat takes {medians['pipecat'] / medians['iris']:.2f} times as long")


if __name__ == "__main__":
    main()
