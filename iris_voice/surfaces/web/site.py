"""The routes."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from iris_voice.core.errors import IrisError
from iris_voice.core.requests import Image
from iris_voice.runtime.assistant import Assistant
from iris_voice.runtime.first_sound import FirstSound
from iris_voice.runtime.tasks import Tasks, in_own_thread
from iris_voice.store.ledger import Filter, Ledger
from iris_voice.surfaces.web import bodies
from iris_voice.surfaces.web.feeds import streams
from iris_voice.surfaces.web.feeds.catalog import Catalog
from iris_voice.surfaces.web.feeds.entries import search_words
from iris_voice.surfaces.web.feeds.live import LiveTurns
from iris_voice.surfaces.web.libraries import LIBRARIES, fetch_libraries
from iris_voice.surfaces.web.sockets import refuse, relay
from iris_voice.surfaces.web.status import status
from iris_voice.surfaces.web.typing_back import TypingBack
from iris_voice.surfaces.web.uploads import MAX_UPLOAD_BYTES, Uploads
from iris_voice.surfaces.web.voice.calls import Calls, Converse, RenderCue, outlet_of

_PRUNE_EVERY_S = 3600
_LEDGER_ROWS = 100


@dataclass(frozen=True)
class Parts:
    """What `app` lends the page."""

    converse: Converse
    render_cue: RenderCue
    load_photo: Callable[[bytes], Image]
    dashboard: Callable[[], dict[str, Any]]
    """Blocks."""


class Site:
    def __init__(self, assistant: Assistant, parts: Parts) -> None:
        self._assistant, self._parts = assistant, parts
        self._catalog, self._live, self._first_sound = Catalog(assistant), LiveTurns(), FirstSound()
        self._uploads = Uploads(assistant.home, assistant.settings.web.upload_days, parts.load_photo)
        self._uploading = asyncio.Lock()
        self._typing = TypingBack(assistant, self._uploads)
        self._calls = Calls(assistant, parts.converse, parts.render_cue)
        self._tasks = Tasks()
        self._fetching: asyncio.Task[str] | None = None
        self.app = Starlette(
            routes=[
                WebSocketRoute("/ws", self._overview),
                WebSocketRoute("/ws/feed", self._feed),
                WebSocketRoute("/ws/search", self._search),
                WebSocketRoute("/ws/voice/{call}", self._voice),
                Route("/api/earlier", self._earlier),
                Route("/api/libraries", self._libraries),
                Route("/api/dashboard", self._dashboard),
                Route("/api/ledger", self._ledger),
                Route("/api/say", self._say, methods=["POST"]),
                Route("/api/mode", self._mode, methods=["POST"]),
                Route("/api/stop", self._stop, methods=["POST"]),
                Route("/api/answer", self._answer, methods=["POST"]),
                Route("/api/mark", self._mark, methods=["POST"]),
                Route("/uploads", self._upload, methods=["POST"]),
                Route("/uploads/{name}", self._uploaded),
                *(
                    Mount(f"/lib/{each.name}", _Fetched(directory=each.folder, check_dir=False))
                    for each in LIBRARIES
                ),
                Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
            ],
            exception_handlers=dict.fromkeys((IrisError, OSError, HTTPException), _explain),
        )

    async def run(self) -> None:
        """Do the chores until cancelled, and then end every call."""
        self._fetch()
        self._tasks.spawn(self._catalog.feeds())
        events = self._assistant.events
        try:
            with events.listening(self._live.take), events.listening(self._first_sound.take):
                while True:
                    self._tasks.spawn(self._prune())
                    await asyncio.sleep(_PRUNE_EVERY_S)
        finally:
            await self._calls.close()
            await self._tasks.cancel()

    async def _prune(self) -> None:
        async with self._uploading:
            await asyncio.to_thread(self._uploads.prune)

    def _fetch(self) -> asyncio.Task[str]:
        """Its result is what went wrong, if anything. Each new page tries again."""

        async def fetch() -> str:
            try:
                await in_own_thread(fetch_libraries)
            except IrisError as error:
                return str(error)
            except OSError as error:
                return f"Iris could not save the page's libraries: {error}."
            return ""

        if self._fetching is None or self._fetching.done():
            self._fetching = self._tasks.spawn(fetch())
        return self._fetching

    async def _overview(self, socket: WebSocket) -> None:
        await relay(socket, status(self._assistant), streams.listing(self._catalog, self._first_sound))

    async def _feed(self, socket: WebSocket) -> None:
        feed_id, words = socket.query_params.get("id", ""), search_words(socket.query_params.get("q", ""))
        following = streams.following(self._catalog, self._live, self._first_sound, feed_id, words)
        await relay(socket, following, self._typing.destination(feed_id))

    async def _search(self, socket: WebSocket) -> None:
        words = search_words(socket.query_params.get("q", ""))
        await relay(socket, streams.searching(self._catalog, self._first_sound, words))

    async def _voice(self, socket: WebSocket) -> None:
        try:
            call = self._calls.join(socket.path_params["call"])
        except IrisError as error:
            await refuse(socket, error)
        else:
            await relay(socket, call.connection(), receive=call.receive)

    async def _earlier(self, request: Request) -> Response:
        query = request.query_params
        if not (before := query.get("before", "")).isdecimal() or len(before) > 17:
            raise IrisError("That is no place in a feed.")
        source = await self._catalog.source(query.get("id", ""))
        page = await asyncio.to_thread(source.page, int(before), search_words(query.get("q", "")))
        return _json(streams.page_message(page))

    async def _libraries(self, _: Request) -> Response:
        return _json({"problem": await asyncio.shield(self._fetch())})

    async def _dashboard(self, _: Request) -> Response:
        return _json(await asyncio.to_thread(self._parts.dashboard))

    async def _ledger(self, request: Request) -> Response:
        query = request.query_params
        wanted = Filter(text=query.get("text") or None, verdict=query.get("verdict") or None)
        ledger = Ledger(self._assistant.database)
        entries = await asyncio.to_thread(ledger.latest, wanted, _LEDGER_ROWS)
        tally = await asyncio.to_thread(ledger.tally, wanted)
        return _json({"tally": tally, "entries": [entry._asdict() for entry in reversed(entries)]})

    async def _say(self, request: Request) -> Response:
        said = await bodies.read_json(request, bodies.Say)
        outlet = outlet_of(said.call or "page")
        return _json({"request": await self._typing.send(said.feed, said.text, said.images, outlet)})

    async def _mode(self, request: Request) -> Response:
        self._assistant.switch((await bodies.read_json(request, bodies.SetMode)).switch)
        return _json({})

    async def _stop(self, _: Request) -> Response:
        self._assistant.stop()
        return _json({})

    async def _answer(self, request: Request) -> Response:
        answer = await bodies.read_json(request, bodies.Answer)
        if not self._assistant.confirmations.answer(answer.id, answer.approved):
            raise IrisError("That question has been answered already, or has expired.")
        return _json({})

    async def _mark(self, request: Request) -> Response:
        mark = await bodies.read_json(request, bodies.MarkFeed)
        await self._catalog.mark(mark.feed, mark.title, mark.removed)
        return _json({})

    async def _upload(self, request: Request) -> Response:
        data = await bodies.read_bytes(request, MAX_UPLOAD_BYTES)
        async with self._uploading:
            return _json({"name": await asyncio.to_thread(self._uploads.add, data)})

    async def _uploaded(self, request: Request) -> Response:
        return FileResponse(self._uploads.path(request.path_params["name"]))


class _Fetched(StaticFiles):
    async def check_config(self) -> None:
        """A library's folder may be missing, which is a 404 like any other."""


def _json(data: object, status_code: int = 200) -> Response:
    return Response(json.dumps(data), status_code, media_type="application/json")


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400 if isinstance(error, IrisError) else 500)
