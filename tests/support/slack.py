"""A loopback stand-in for Slack's Web API, file server and Socket Mode, with Slack's size and rate limits.

    with StandInSlack() as slack:
        ...  # point Iris at it with slack.config(project)
        root = slack.mention("Hello")
        slack.texts(root)

It runs on its own thread. Rates are stricter than Slack's, which allows short bursts. Every call that it
refuses is listed in `refused`. An event that was not acknowledged is sent again on the next socket.
"""

import asyncio
import json
import math
import re
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import uuid4

from aiohttp import WSMsgType, web

from iris_voice.surfaces.slack.manifest import SCOPES

BOT_TOKEN, APP_TOKEN = "xoxb-dummy-token-for-the-stand-in", "xapp-dummy-token-for-the-stand-in"
BOT, TEAM, CHANNEL, ANN, BOB = "UBOT", "T1", "C1", "UANN", "UBOB"
_NEEDS = {"chat": "chat:write", "files": "files:write", "users": "users:read"}
_PING = re.compile(r"<[!@][^>]*>")
_BARE_PING = re.compile(r"@(channel|here|everyone)\b")


def _stored(text):
    """Slack gives a message back with its addresses linked and its emoji named."""
    return re.sub(r"\b\w+\.com\b", r"<http://\g<0>|\g<0>>", text).replace("🍵", ":tea:")


class Refusal(Exception):
    def __init__(self, error, status=200, headers=None, **more):
        self.body, self.status, self.headers = {"ok": False, "error": error, **more}, status, headers or {}


@dataclass
class Posted:
    channel: str
    thread_ts: str | None
    ts: str
    at: float
    versions: list = field(default_factory=list)
    blocks: list = field(default_factory=list)

    @property
    def text(self):
        return self.versions[-1]

    @property
    def buttons(self):
        return [each for block in self.blocks if block["type"] == "actions" for each in block["elements"]]


class StandInSlack:
    def __init__(self, clock=time.monotonic):
        self.clock = clock
        self.scopes = list(SCOPES)
        self.posted, self.whispers, self.uploads, self.pings, self.refused = [], [], [], [], []
        self.said, self.unacknowledged, self.sockets, self.downloads = [], {}, [], []
        self.failures = defaultdict(list)
        """Refusals to give, by method, before it works again."""
        self.mishaps = defaultdict(list)
        """By method, calls that take effect and then fail: a Refusal, or an Event to stall until."""
        self.down = False
        self.connections = 0
        self._tickets, self._files = set(), {}
        self._calls = defaultdict(list)
        self._epoch, self._last_us = time.time() - clock(), 0
        self._stamping = threading.Lock()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._start())
        return self

    def __exit__(self, *exc_info):
        self.drop()
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def config(self, **project):
        """The text of a config.toml with one project."""
        project = {"name": "demo", "allow_channels": [CHANNEL], "allow_users": [ANN]} | project
        keys = "".join(f"{key} = {json.dumps(value, default=str)}\n" for key, value in project.items())
        tokens = f'bot_token = "{BOT_TOKEN}"\napp_token = "{APP_TOKEN}"\n'
        return f'[slack]\n{tokens}api_url = "{self.url}/api/"\n[[slack.projects]]\n{keys}'

    # What people do

    def mention(self, text, thread=None, user=ANN, channel=CHANNEL, **more):
        """Slack reports a mention twice, as two kinds of event. Returns the thread's `ts`."""
        ts = self.say(f"<@{BOT}> {text}", thread, user, channel, **more)
        self.push(self.said[-1] | {"type": "app_mention"})
        return thread or ts

    def dm(self, text, user=ANN, **more):
        return self.say(text, user=user, channel=f"D{user}", channel_type="im", **more)

    def say(self, text, thread=None, user=ANN, channel=CHANNEL, **more):
        event = {"type": "message", "user": user, "channel": channel, "text": text, "ts": self._ts()}
        event |= {"thread_ts": thread} if thread else {}
        event |= {"subtype": "file_share"} if "files" in more else {}
        self.said.append(event | more)
        self.push(self.said[-1])
        return event["ts"]

    def push(self, event, **more):
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": uuid4().hex, "event": event}
        self._send("events_api", payload | more)

    def press(self, posted, button, user=ANN):
        payload = {
            "type": "block_actions",
            "team": {"id": TEAM},
            "user": {"id": user},
            "channel": {"id": posted.channel},
            "message": {"ts": posted.ts} | ({"thread_ts": posted.thread_ts} if posted.thread_ts else {}),
            "actions": [button | {"block_id": "b"}],
        }
        self._send("interactive", payload)

    def file(self, name, data, mimetype, **more):
        key = uuid4().hex
        self._files[key] = data
        address = f"{self.url}/files/{key}"
        return {"name": name, "mimetype": mimetype, "size": len(data), "url_private_download": address} | more

    def drop(self):
        """Cut every socket without a goodbye."""
        cut, self.sockets = self.sockets, []
        for _, transport in cut:
            self._loop.call_soon_threadsafe(transport.abort)

    def ask_to_reconnect(self):
        self._run(self.sockets[-1][0].send_json({"type": "disconnect", "reason": "refresh_requested"}))

    # What they see

    def messages(self, where):
        """Iris's messages in a thread, or at the top of a channel or DM."""
        return [each for each in self.posted if (each.thread_ts or each.channel) == where]

    def texts(self, where):
        return [each.text for each in self.messages(where)]

    # The server

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    def _ts(self):
        with self._stamping:
            self._last_us = max(self._last_us + 1, round((self._epoch + self.clock()) * 1e6))
            return f"{self._last_us / 1e6:.6f}"

    def _send(self, kind, payload):
        envelope = {"type": kind, "envelope_id": uuid4().hex, "payload": payload}
        self._run(self._offer(envelope))

    async def _offer(self, envelope):
        self.unacknowledged[envelope["envelope_id"]] = envelope
        for socket, _ in self.sockets[-1:]:
            with suppress(ConnectionError):
                await socket.send_json(envelope)

    async def _start(self):
        app = web.Application(client_max_size=100_000_000)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/socket/{ticket}", self._socket)
        app.router.add_get("/files/{key}", self._download)
        app.router.add_post("/upload/{key}", self._upload)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _socket(self, request):
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append((socket, request.transport))
        self.connections += 1
        for envelope in list(self.unacknowledged.values()):
            await self._offer(envelope)
        async for message in socket:
            if message.type is WSMsgType.TEXT:
                self.unacknowledged.pop(message.json()["envelope_id"], None)
        self.sockets = [each for each in self.sockets if each[0] is not socket]
        return socket

    async def _download(self, request):
        self.downloads.append(request.headers.get("Authorization"))
        if self.downloads[-1] != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            raise web.HTTPFound(f"{self.url}/files/sign-in")
        return web.Response(body=self._files[request.match_info["key"]])

    async def _upload(self, request):
        self._files[request.match_info["key"]] = await request.read()
        return web.Response(text="OK")

    async def _api(self, request):
        if self.down:
            return web.Response(status=503, text="<html>Down</html>", content_type="text/html")
        method = request.match_info["method"]
        given = await request.json() if request.content_type == "application/json" else await request.post()
        token = APP_TOKEN if method.startswith("apps.") else BOT_TOKEN
        try:
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise Refusal("invalid_auth")
            if (needed := _NEEDS.get(method.partition(".")[0])) and needed not in self.scopes:
                raise Refusal("missing_scope", needed=needed)
            if self.failures[method]:
                raise self.failures[method].pop(0)
            answer = getattr(self, "_" + method.replace(".", "_").lower())({**request.query, **given})
            if self.mishaps[method]:
                if isinstance(mishap := self.mishaps[method].pop(0), Refusal):
                    raise mishap
                while not mishap.is_set():
                    await asyncio.sleep(0.01)
        except Refusal as refusal:
            self.refused.append((method, refusal.body["error"]))
            return web.json_response(refusal.body, status=refusal.status, headers=refusal.headers)
        return web.json_response({"ok": True, **answer}, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _limit(self, key, count, window_s):
        now, calls = self.clock(), self._calls[key]
        if len(calls) >= count and (wait_s := calls[-count] + window_s - now) > 1e-6:
            raise Refusal("ratelimited", 429, {"Retry-After": str(math.ceil(wait_s))})
        calls.append(now)

    def _write(self, posted, given, links_names):
        blocks, text = given.get("blocks") or [], given.get("text", "")
        sections = [block["text"] for block in blocks if block["type"] == "section"]
        if not text:
            raise Refusal("no_text")
        if len(blocks) > 50 or any(not 0 < len(each["text"]) <= 3000 for each in sections):
            raise Refusal("invalid_blocks")
        for words, parsed in [(text, links_names), *((s["text"], not s.get("verbatim")) for s in sections)]:
            self.pings += _PING.findall(words) + (_BARE_PING.findall(words) if parsed else [])
        posted.versions.append(text[:40_000])
        posted.blocks = blocks or posted.blocks

    def _find(self, given):
        for each in self.posted:
            if (each.channel, each.ts) == (given["channel"], given["ts"]):
                return each
        raise Refusal("message_not_found")

    def _auth_test(self, given):
        return {"user_id": BOT, "bot_id": "B1", "team_id": TEAM, "team": "Example"}

    def _apps_connections_open(self, given):
        self._tickets.add(ticket := uuid4().hex)
        return {"url": f"{self.url.replace('http', 'ws')}/socket/{ticket}"}

    def _users_info(self, given):
        return {"user": {"real_name": given["user"][1:].title()}}

    def _conversations_replies(self, given):
        said = [each for each in self.said if given["ts"] in (each["ts"], each.get("thread_ts"))]
        return self._history(said, given["ts"], given)

    def _conversations_history(self, given):
        said = [each for each in self.said if each["channel"] == given["channel"] and "thread_ts" not in each]
        return self._history(said, given["channel"], given)

    def _history(self, said, where, given):
        hers = [{"user": BOT, "ts": each.ts, "text": _stored(each.text)} for each in self.messages(where)]
        oldest, latest = float(given.get("oldest", 0)), float(given.get("latest", "inf"))
        found = [each for each in said + hers if each["ts"] == where or oldest < float(each["ts"]) < latest]
        return {"messages": sorted(found, key=lambda each: float(each["ts"]))}

    def _chat_postmessage(self, given):
        self._limit(given["channel"], 1, 1)
        posted = Posted(given["channel"], given.get("thread_ts"), self._ts(), self.clock())
        self._write(posted, given, given.get("link_names") or given.get("parse") == "full")
        self.posted.append(posted)
        return {"channel": posted.channel, "ts": posted.ts}

    def _chat_update(self, given):
        self._limit("edits", 50, 60)
        if len(given.get("text", "")) > 4000:
            raise Refusal("msg_too_long")
        self._write(self._find(given), given, given.get("link_names") or given.get("parse") != "none")
        return {"ts": given["ts"]}

    def _chat_delete(self, given):
        self.posted.remove(self._find(given))
        return {}

    def _chat_postephemeral(self, given):
        self.whispers.append((given["user"], given["text"]))
        return {}

    def _files_getuploadurlexternal(self, given):
        if not int(given["length"]):
            raise Refusal("invalid_arguments")
        key = uuid4().hex
        return {"file_id": key, "upload_url": f"{self.url}/upload/{key}"}

    def _files_completeuploadexternal(self, given):
        for file in json.loads(given["files"]):
            where = given.get("thread_ts") or given["channel_id"]
            self.uploads.append((where, file["title"], self._files[file["id"]]))
        return {"files": []}
