"""Speaks replies and announcements, and gives way to the user."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from iris_voice.core.audio import Cue, Player, Sound, Synthesizer
from iris_voice.core.errors import IrisError
from iris_voice.core.events import (
    Activity,
    ConfirmationAsked,
    ConfirmationSettled,
    Cued,
    Ending,
    Event,
    Failed,
    ModesChanged,
    Notice,
    Stopped,
    Timed,
    TimerRang,
)
from iris_voice.core.requests import Request
from iris_voice.runtime.assistant import Assistant
from iris_voice.runtime.tasks import Tasks
from iris_voice.runtime.turn import Turn
from iris_voice.surfaces.voice.script import Script, clauses_of
from iris_voice.surfaces.voice.speech import Clause, Speech

log = logging.getLogger(__name__)

_ECHO_TAIL_S = 0.35
_YIELD_FLOOR_S = 1.0
_RING_EVERY_S = 3.0
_REPEAT_AFTER_S = 30.0


class Speaker:
    """Silent until it is `run`."""

    def __init__(self, assistant: Assistant, player: Player, outlet: str) -> None:
        self._assistant, self._player, self._outlet = assistant, player, outlet
        self.reply_delay_s = 0.0
        """From the last spoken request to the first clause of its reply."""
        self._speeches: list[Speech] = []
        self._holders: set[object] = set()
        self._floor = asyncio.Lock()
        self._tasks = Tasks()
        self._thread = ThreadPoolExecutor(1, "speech")
        self._recent: list[Clause] = []
        self._fell_silent_at = float("-inf")
        self._announced = ("", float("-inf"))

    @property
    def speaking(self) -> bool:
        """True while paused, too."""
        return any(speech.playing for speech in self._speeches)

    @property
    def has_begun(self) -> bool:
        """She is speaking, or waiting for the rest of a reply."""
        return any(speech.queued for speech in self._speeches)

    @property
    def has_more(self) -> bool:
        """She is in the middle of something, rather than on its last word."""
        return any(speech.queued and speech.has_more for speech in self._speeches)

    def is_reading(self, asked: ConfirmationAsked) -> bool:
        """She has yet to reach the question's last word."""
        return any(
            asked.id not in speech.questions or speech.unplayed
            for speech in self._speeches
            if speech.turn and speech.turn.request.id == asked.request.id
        )

    def lately_said(self) -> str | None:
        """Her last few clauses, while their echo could still be reaching the microphone."""
        if not self.speaking and time.monotonic() - self._fell_silent_at > _ECHO_TAIL_S:
            return None
        return " ".join(clause.text for clause in self._recent if clause.playback.played_s)

    def hold(self, holder: object) -> None:
        if not self._holders:
            self._player.pause()
        self._holders.add(holder)

    def release(self, holder: object) -> None:
        self._holders.discard(holder)
        if not self._holders:
            self._player.resume()

    def time(self, turn: Turn, marks: dict[str, float]) -> None:
        for speech in self._speeches:
            if speech.turn is turn:
                speech.marks.update(marks)

    def cut_off(self, sparing: Sequence[Request] = ()) -> None:
        """End what is being spoken, but for an announcement of which nothing has been heard yet."""
        playing = [s for s in self._speeches if s.playing and not (s.turn and s.turn.request in sparing)]
        if not any(speech.turn or speech.heard for speech in playing):
            return
        for speech in playing:
            if speech.turn and (speech.unplayed or not speech.turn.ended):
                self._interrupt(speech.turn, speech.heard)
            if speech.turn or speech.heard:
                self._drop(speech)
        self._clear()

    async def run(self, synthesizer: Synthesizer) -> None:
        self._synthesizer = synthesizer
        assistant = self._assistant
        try:
            with assistant.turns.listening(self._follow), assistant.events.listening(self._react):
                for timer in assistant.timers.state.ringing:
                    self._announce(timer.announcement)
                while True:
                    await asyncio.sleep(_RING_EVERY_S)
                    if assistant.timers.state.ringing and not self._holders and not self.speaking:
                        self._player.cue(Cue.RING)
        finally:
            assistant.unspoken.discard(self._outlet)
            await self._tasks.cancel()
            self._thread.shutdown(wait=False, cancel_futures=True)

    def _react(self, event: Event) -> None:
        match event:
            case Stopped():
                self.cut_off()
                held = self.speaking
                for speech in list(self._speeches):
                    self._drop(speech)
                if held:
                    self._clear()
            case ModesChanged(modes) if not modes.narrating and any(
                s.narrates and s.playing for s in self._speeches
            ):
                self.cut_off()
            case Cued(cue) if cue is not Cue.SHUTTER or not self._assistant.settings.no_shutter:
                self._player.cue(cue)
            case TimerRang(timer):
                self._player.cue(Cue.RING)
                self._announce(timer.announcement)
            case Failed(text) | Notice(text, spoken=True):
                if isinstance(event, Failed):
                    self._player.cue(Cue.FAILED)
                last, at = self._announced
                if text != last or time.monotonic() - at > _REPEAT_AFTER_S:
                    self._announced = text, time.monotonic()
                    self._announce(text, after=[s.voice for s in self._speeches if s.voice and s.is_complete])

    def _interrupt(self, turn: Turn, heard: str) -> None:
        extent = f'after hearing only: "{heard}"' if heard else "before hearing any of it"
        notes = self._assistant.conversations.of(turn.request.thread).notes
        notes.append(f"The user interrupted your last reply {extent}")
        turn.interrupt()

    def _announce(self, text: str, after: Sequence[asyncio.Task[None]] = ()) -> None:
        speech = Speech(announcement=text, after=after)
        self._begin(speech)
        for line in clauses_of(text):
            speech.add(line)
        speech.lines.put_nowait(None)

    def _follow(self, turn: Turn) -> None:
        if turn.request.outlet == self._outlet:
            speech = Speech(turn)
            self._begin(speech)
            speech.tasks.append(self._tasks.spawn(self._read(turn, speech)))

    def _begin(self, speech: Speech) -> None:
        self._speeches.append(speech)
        self._assistant.unspoken.add(self._outlet)
        self._voice(speech)

    def _voice(self, speech: Speech) -> None:
        """Speak its lines from here on, passing over any that came before."""
        if speech.voice:
            speech.voice.cancel()
        speech.lines, speech.unqueued = asyncio.Queue(), 0
        speech.voice = self._tasks.spawn(self._speak(speech))
        speech.voice.add_done_callback(lambda task: None if task.cancelled() else self._drop(speech))
        speech.tasks.append(speech.voice)

    def _drop(self, speech: Speech) -> None:
        if speech in self._speeches:
            self._speeches.remove(speech)
            for task in speech.tasks:
                task.cancel()
            if not self._speeches:
                self._assistant.unspoken.discard(self._outlet)
            self._report()

    async def _read(self, turn: Turn, speech: Speech) -> None:
        script = Script()
        async for event in turn.events():
            for line in script.lines(event):
                speech.marks.setdefault("think", time.monotonic())
                speech.add(line)
            if isinstance(event, ConfirmationAsked):
                speech.questions.add(event.id)
            elif isinstance(event, ConfirmationSettled):
                speech.questions.discard(event.id)
                if not speech.questions:
                    self._voice(speech)
                    if speech.playing:
                        self._clear()
        speech.lines.put_nowait(None)
        if turn.ended and turn.ended.ending in (Ending.WITHDRAWN, Ending.INTERRUPTED):
            if speech.playing:
                self._clear()
            self._drop(speech)

    def _clear(self) -> None:
        """The player drops everything, so an announcement that was waiting there starts again."""
        self._player.clear()
        self._fell_silent_at = time.monotonic()
        if self._holders:
            self._player.pause()
        for speech in [each for each in self._speeches if each.playing and each.announcement]:
            self._drop(speech)
            self._announce(speech.announcement)

    async def _speak(self, speech: Speech) -> None:
        if speech.after:
            await asyncio.wait(speech.after)
        try:
            await self._queue_lines(speech)
        except Exception as error:
            log.exception("Speech failed")
            # Not a Failed event, which she would try to say.
            cause = error if isinstance(error, IrisError) else type(error).__name__
            self._player.cue(Cue.FAILED)
            self._assistant.events.publish(Notice(f"I can't speak: {cause}"))
        for clause in speech.queued[-1:]:
            await clause.playback.wait()

    async def _queue_lines(self, speech: Speech) -> None:
        """Synthesize one clause ahead. The floor is kept between clauses, but not through a long wait."""
        while line := await speech.lines.get():
            sound = await self._synthesize(line)
            speech.marks.setdefault("synthesize", time.monotonic())
            if speech.turn:
                await speech.turn.committed.wait()
            async with self._floor:
                while line:
                    self._play(speech, line, sound)
                    for earlier in speech.queued[-2:-1]:
                        await earlier.playback.wait()
                    try:
                        async with asyncio.timeout(_YIELD_FLOOR_S):
                            line = await speech.lines.get()
                    except TimeoutError:
                        break
                    if not line:
                        await speech.queued[-1].playback.wait()
                        return
                    sound = await self._synthesize(line)

    async def _synthesize(self, line: str) -> Sound:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._synthesizer.synthesize, line)

    def _play(self, speech: Speech, line: str, sound: Sound) -> None:
        clause = Clause(line, sound.duration_s, self._player.play(sound))
        self._recent = [*self._recent[-2:], clause] if self.lately_said() is not None else [clause]
        speech.queued.append(clause)
        speech.playing.append(clause)
        speech.unqueued -= 1
        speech.tasks.append(self._tasks.spawn(self._watch(speech, clause)))
        self._report()
        if len(speech.queued) == 1 and "speech" in speech.marks:
            speech.marks["hold"] = time.monotonic()
            self.reply_delay_s = speech.marks["synthesize"] - speech.marks["wait"]
            self._assistant.events.publish(Timed(speech.stages_ms))

    async def _watch(self, speech: Speech, clause: Clause) -> None:
        await clause.playback.wait()
        speech.playing.remove(clause)
        self._fell_silent_at = time.monotonic()
        self._report()

    def _report(self) -> None:
        self._assistant.report(self._outlet, Activity.SPEAKING, self.speaking)
