from pathlib import Path

from tests.support.api import last_user_text
from tests.support.command import events, iris
from tests.support.voices import script, write_wav


def test_she_wakes_answers_and_sleeps_on_the_recordings_clock(env, api, tmp_path):
    recording = script(
        *(0.3, "Irish coffee is my secret.", 1.5, "Iris, set a timer for two minutes.", 2),
        *("Send a note to my", 1.5, "sister.", 11, "Nobody should hear this.", 0.5),
    )
    result = iris(
        env, "--asleep", "--json", "--sleep-after", 8, "--input", write_wav(tmp_path / "a.wav", recording)
    )
    assert [event["awake"] for event in events(result, "modes")] == [False, True, False]
    assert len(events(result, "heard")) == 2
    assert events(result, "call")[0]["args"] == {"seconds": 120}
    [request] = api.requests
    assert "note to my sister" in last_user_text(request).lower()


def test_dictation_alone_needs_no_claude(env, api, tmp_path):
    recording = script(
        0.2, "The tank holds 2.5 gallons.", 1.5, "New paragraph.", 1.5, "Iris, what time is it?", 1
    )
    env["IRIS_DICTATION_WHISPER"] = "base.en"
    assert iris(env, "dictate", "--input", write_wav(tmp_path / "a.wav", recording)).returncode == 0
    [file] = Path(env["IRIS_HOME"], "dictation").glob("*.txt")
    first, gap, last = file.read_text().splitlines()
    assert "2.5" in first and not gap and "what time" in last and not api.requests


def test_a_missing_recording_is_named(env):
    result = iris(env, "--input", "nowhere.wav")
    assert result.returncode == 1 and "nowhere.wav" in result.stderr
