import json
from pathlib import Path

import psutil

from tests.agents.rig import running as is_running
from tests.support.api import Reply, last_user_text
from tests.support.claude import CLAUDE
from tests.support.command import events, iris, live
from tests.support.rig import call
from tests.support.soundcard import wait_until


def test_a_typed_conversation_with_a_function_and_prompt_files(env, api, tmp_path):
    for name in ("system", "intro", "prompt"):
        (tmp_path / name).write_bytes(f"\ufeffThe {name} text.\r\n".encode())
    api.reply = ["Welcome.", call("calculate", expression="2.5*2"), "It is \x1b[31mfive."]
    files = [f"--{name}={tmp_path / name}" for name in ("system", "intro", "prompt")]
    result = iris(env, "--debug", "--quiet", "--name", "Jarvis", *files, typed="Twice 2.5?\n")
    assert result.returncode == 0
    assert "Jarvis: Welcome." in result.stdout and "five." in result.stdout and "\x1b" not in result.stdout
    assert "The system text." in json.dumps(api.requests[0]["system"])
    assert last_user_text(api.requests[0]).endswith("The prompt text.\nThe intro text.")


def test_c_continues_only_her_own_last_conversation(env, api):
    for flags, line in (((), "First"), ((), "Second"), (("-c",), "Third")):
        iris(env, "--quiet", *flags, typed=line)
    sent = json.dumps(api.requests[-1]["messages"])
    assert "Second" in sent and "First" not in sent


def test_json_holds_only_events_even_when_a_function_prints(env, api):
    folder = Path(env["IRIS_HOME"], "functions")
    folder.mkdir(parents=True)
    (folder / "loud.py").write_text(
        "from iris_voice.sdk import function\nprint('hi')\n@function\ndef loud() -> int:\n 'Loud.'\n return 3"
    )
    api.reply = lambda request: {"One": Reply(status=400), "Two": call("loud")}.get(
        last_user_text(request)[-3:], "Three."
    )
    result = iris(env, "--quiet", "--json", typed="One\nTwo\n")
    assert len(events(result, "error")) == 1 and result.returncode == 0
    assert events(result, "call") == [{"event": "call", "function": "loud", "args": {}, "result": 3}]
    assert iris(env, "call", "loud").stdout == "3\n"
    assert "loud()" in iris(env, "functions").stdout


def test_without_claude_timers_work_and_a_question_gets_the_next_step(env):
    env["PATH"] = env["PATH"].replace(str(CLAUDE.parent), "/nowhere")
    result = iris(env, "--quiet", "--json", typed="Set a timer for two minutes\nWhy?\n")
    assert events(result, "call")[0]["args"] == {"seconds": 120}
    assert result.returncode == 1 and "nstall" in result.stderr and result.stderr.count("\n") == 1


def test_a_conversation_killed_in_its_first_turn_can_be_forgotten(api, env):
    def transcripts():
        return list(Path(env["CLAUDE_CONFIG_DIR"]).glob("projects/*/*.jsonl"))

    api.reply = Reply("One two", stall_after=1)
    with live(env, "--quiet") as running:
        running.type("Remember quince")
        wait_until(lambda: api.requests and transcripts(), 60, "the transcript")
        started = psutil.Process(running.process.pid).children(recursive=True)
        running.process.kill()
    wait_until(lambda: not any(map(is_running, started)), 60, "the agent's end")
    assert transcripts()
    assert iris(env, "history", "forget", "--all", "--yes").returncode == 0
    assert not transcripts()


def test_a_misspelt_command_or_flag_gets_the_nearest(env):
    for given, nearest in (("docter", "`doctor`"), ("--pasive", "`--passive`"), ("help", "`iris --help`")):
        result = iris(env, given)
        assert result.returncode == 2 and nearest in result.stderr
