"""The modes as the keyboard sees them. One table gives the keys, the hints and the palette's commands."""

from collections.abc import Callable
from dataclasses import dataclass

from iris_voice.core.modes import (
    Listening,
    Modes,
    SetAwake,
    SetListening,
    SetMessages,
    SetMuted,
    SetVisual,
    Switch,
)


@dataclass(frozen=True)
class Toggle:
    letter: str
    """Pressed with Ctrl. None is one that line editing, tmux or the terminal itself uses."""
    function_key: str
    is_on: Callable[[Modes], bool]
    switch: Callable[[bool], Switch]
    hints: tuple[str, str]
    commands: tuple[str, str]
    """Like `hints`: what turns it on, and what turns it off."""
    help: str


TOGGLES = {
    "sleep": Toggle(
        letter="s",
        function_key="f2",
        is_on=lambda modes: not modes.awake,
        switch=lambda on: SetAwake(not on),
        hints=("Sleep", "Wake"),
        commands=("Go to sleep", "Wake up"),
        help="Asleep, only her name wakes her",
    ),
    "mute": Toggle(
        letter="t",
        function_key="f3",
        is_on=lambda modes: modes.muted,
        switch=SetMuted,
        hints=("Mute", "Unmute"),
        commands=("Mute the microphone", "Unmute the microphone"),
        help="Muted, the microphone is closed",
    ),
    "passive": Toggle(
        letter="o",
        function_key="f4",
        is_on=lambda modes: modes.listening is Listening.PASSIVE,
        switch=lambda on: SetListening(Listening.PASSIVE if on else Listening.CONVERSE),
        hints=("Passive", "Passive"),
        commands=("Start passive mode", "Stop passive mode"),
        help="Listen, and send nothing until addressed",
    ),
    "dictate": Toggle(
        letter="r",
        function_key="f5",
        is_on=lambda modes: modes.listening is Listening.DICTATE,
        switch=lambda on: SetListening(Listening.DICTATE if on else Listening.CONVERSE),
        hints=("Dictate", "Dictate"),
        commands=("Start dictation", "Stop dictation"),
        help="Write what is said to a file",
    ),
    "visual": Toggle(
        letter="l",
        function_key="f6",
        is_on=lambda modes: modes.visual,
        switch=SetVisual,
        hints=("Visual", "Visual"),
        commands=("Start visual mode", "Stop visual mode"),
        help="Narrate what the camera sees",
    ),
    "messages": Toggle(
        letter="g",
        function_key="f7",
        is_on=lambda modes: modes.messages,
        switch=SetMessages,
        hints=("Texts", "Texts"),
        commands=("Resume messages", "Pause messages"),
        help="Answer the contacts named by --message",
    ),
}
