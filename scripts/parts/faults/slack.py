"""A running `iris slack`, the promises that it makes to a workspace, and the faults that test them."""

import signal
import threading
import time
from collections import Counter

from parts.faults.kinds import (
    api_failing,
    api_unreachable,
    claude_killed,
    database_locked,
    iris_killed,
    no_space,
)
from parts.faults.rig import Bench, Broken, expect, require

from iris_voice.runtime.conversations import MAX_PROCESSES
from tests.support.household import model
from tests.support.slack import Refusal

_CHANNELS = [f"C{number}" for number in range(4)]
_METHODS = ("chat.postMessage", "chat.update")
_TOLD = (":warning:", "Please send that again")
_PAST_TIMEOUT_S = 22


class SlackBench(Bench):
    def __init__(self, house, random, slack):
        super().__init__(house, random)
        self.slack, self.project = slack, house.folder / "project"
        self.uses, self.allowed = [], set()
        self._thread = None
        self.project.mkdir()
        with (house.home / "config.toml").open("a") as file:
            file.write(slack.config(work_dir=self.project, allow_channels=_CHANNELS))

    def arguments(self):
        return ["slack"]

    def start(self):
        connections = self.slack.connections
        super().start()
        expect(lambda: self.slack.connections > connections, "Iris to connect")

    def steady(self, request):
        """Slow enough that a reply is posted unfinished, and then edited."""
        self.house.api.requests.clear()
        return model(request, word_delay_s=0.1)

    def begin_something(self, verb=None):
        """Return a condition: that the message was answered whole, or its thread told why not.

        Asking the condition also presses Allow on the message's question.
        """
        verb, word = verb or self.random.choice(["Hello", "Hello", "Note", "Remind", "Run"]), self.word()
        # Two messages under way in one thread could not be told apart by their answers.
        if verb == "Run" or self.uses or not self._thread or self.random.random() < 0.5:
            self._thread = None, self.random.choice(_CHANNELS)
        root, channel = self._thread
        before = len(self.slack.messages(root)) if root else 0
        root = self.slack.mention(f"{verb} {word}", root, channel=channel)
        self._thread = root, channel

        def done():
            posts = self.slack.messages(root)[before:]
            for post in posts:
                if post.buttons and word not in self.allowed:
                    self.allowed.add(word)
                    self.slack.press(post, post.buttons[0])
            told = any(words in post.text for post in posts for words in _TOLD)
            return told or any(post.text.endswith(" s_") for post in posts)

        self.uses.append(done)
        return done

    def posts(self, words):
        return [post for post in self.slack.posted if words in post.text]

    def ran(self):
        path = self.project / "ran.txt"
        return path.read_text().split() if path.exists() else []

    def check_answers(self):
        try:
            while self.uses:
                expect(self.uses.pop(), "a message to be answered, or its thread told why not")
            self.begin_something("Hello")
            before = len(self.posts("Reply to"))
            expect(self.uses.pop(), "an answer after the fault")
            require(len(self.posts("Reply to")) > before, "she did not recover")
        except Broken as broken:
            raise Broken(f"{broken}. In Slack: {[post.text for post in self.slack.posted[-5:]]}") from None
        expect(lambda: not self.slack.unacknowledged, "every event to be acknowledged")
        # A footer differs from one reply to the next, and a question shows its word only in its blocks.
        said = Counter(f"{post.text.partition(chr(10))[0]} {post.blocks[:1]}" for post in self.slack.posted)
        repeated = [text for text, count in said.items() if count > 1 and "word" in text]
        require(not repeated, f"sent twice: {repeated}")
        ran = self.ran()
        require(len(ran) == len(set(ran)) and set(ran) <= self.allowed, f"ran twice or unasked: {ran}")


def killed_in_mid_reply(bench):
    bench.house.api.reply = lambda request: model(request, stall_after=2)
    before = len(bench.slack.posted)
    bench.begin_something("Hello")
    expect(lambda: bench.slack.posted[before:], "the reply to begin")
    bench.house.api.reply = bench.steady
    bench.end(signal.SIGKILL)
    bench.start()


def killed_while_reminding(bench):
    """Slack has the reminder, or has refused it, and Iris dies before she can note which."""
    before, answer = len(bench.posts("Reminder:")), threading.Event()
    expect(bench.begin_something("Ring"), "the reminder to be set")
    if bench.random.random() < 0.7:
        waiting = bench.slack.mishaps["chat.postMessage"] = [answer]
    else:
        waiting = bench.slack.failures["chat.postMessage"] = [Refusal("internal_error", 500)]
    with bench.connect() as database:
        [(timer,)] = database.execute(
            "UPDATE timers SET due_at = ? WHERE id = (SELECT max(id) FROM timers) RETURNING id",
            (time.time(),),
        )
        expect(lambda: not waiting, "the reminder to be posted")
        bench.end(signal.SIGKILL)
        answer.set()
        bench.start()
        stored = "SELECT 1 FROM timers WHERE id = ?"
        expect(lambda: not database.execute(stored, (timer,)).fetchall(), "the reminder to be done with")
    require(len(bench.posts("Reminder:")) == before + 1, "the reminder was lost or sent twice")


def socket_cut(bench):
    connections = bench.slack.connections
    bench.begin_something()
    bench.pause(bench.random.choice([0.005, 0.5]))
    bench.random.choice([bench.slack.drop, bench.slack.ask_to_reconnect])()
    bench.begin_something()
    expect(lambda: bench.slack.connections > connections, "a new socket")


def slack_down(bench):
    bench.begin_something()
    bench.pause(0.5)
    bench.slack.down = True
    bench.slack.drop()
    expect(lambda: bench.told("can't be reached"), "the outage to be told")
    bench.slack.down = False
    expect(lambda: bench.told("Connected to Slack"), "its end to be told")


def slack_failing(bench):
    """It fails either before or after it has done what was asked."""
    faults = bench.random.choice([bench.slack.failures, bench.slack.mishaps])
    refusal = Refusal(*bench.random.choice([("internal_error", 200), ("service_unavailable", 503)]))
    _while_refusing(bench, faults, refusal)


def slack_rate_limiting(bench):
    _while_refusing(bench, bench.slack.failures, Refusal("ratelimited", 429, {"Retry-After": "1"}))


def slack_stalling(bench):
    """It takes a post or an edit, and answers after Iris has given up."""
    answer = threading.Event()
    waiting = bench.slack.mishaps[bench.random.choice(_METHODS)] = [answer]
    done = bench.begin_something("Run")
    expect(lambda: done() or not waiting, "the call to be made")
    time.sleep(_PAST_TIMEOUT_S)
    answer.set()


def event_redelivered(bench):
    bench.begin_something()
    for _ in range(3):
        bench.pause(0.4)
        bench.slack.push(bench.random.choice(bench.slack.said[-3:]))


def questions_left_open(bench):
    """More questions than there are processes. Others are answered meanwhile, and every press counts."""
    asked, ran = len(bench.posts("wants to")), len(bench.ran())
    for number in range(1, MAX_PROCESSES + 2):
        bench.begin_something("Run")
        expect(lambda: len(bench.posts("wants to")) == asked + number, "a question")  # noqa: B023
    expect(lambda: sum(done() for done in bench.uses) == number, "the answers")
    require(len(bench.ran()) == ran + number, "an allowed command did not run")


def disk_full(bench):
    with bench.connect() as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # So that the next write needs new space.
    with no_space(bench):
        expect(bench.begin_something(), "the thread to be told")


def _while_refusing(bench, faults, refusal):
    for method in _METHODS:
        faults[method] = [refusal] * bench.random.choice([1, 2])
    expect(bench.begin_something(), "a reply")
    faults.clear()


IN_SLACK = [
    *(socket_cut, slack_down, slack_failing, slack_rate_limiting, slack_stalling, event_redelivered),
    *(iris_killed, killed_in_mid_reply, killed_while_reminding, claude_killed, questions_left_open),
    *(api_failing, api_unreachable, database_locked, disk_full),
]
