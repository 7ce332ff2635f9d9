"""Stands before every route: the right host, the page's own origin, and a signed-in browser."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iris_voice.config.web import WebSettings
from iris_voice.surfaces.web.keys import Keys

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_COOKIE_S = 30 * 24 * 3600
_COMMON_POLICY = "default-src 'none'; script-src 'self'; base-uri 'none'; form-action 'none'"
_PAGE_POLICY = (
    f"{_COMMON_POLICY}; style-src 'self'; img-src 'self' data: blob:; font-src 'self';"
    " connect-src 'self'; frame-src 'self'; frame-ancestors 'none'"
)
# Mermaid lays a diagram out with inline styles. It does so in a frame of its own, which can fetch nothing.
_DIAGRAM_POLICY = f"{_COMMON_POLICY}; style-src 'unsafe-inline'; frame-ancestors 'self'"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def host_name(address: str) -> str:
    """The name alone, out of a Host header or an address as somebody would paste it."""
    found = re.fullmatch(
        r"(?:https?://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?/?", address.lower().strip()
    )
    return (found[1] or found[2]) if found else address


class Access:
    def __init__(self, app: ASGIApp, keys: Keys, settings: WebSettings) -> None:
        self._app, self._keys = app, keys
        self._tunnels = {host_name(name) for name in settings.names}
        self._hosts = {*LOOPBACK, settings.host, *self._tunnels} - {"0.0.0.0", "::", ""}
        # Cookies ignore ports, so two homes served from one machine need different names.
        self._cookie_name = f"iris-{keys.cookie[:6]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers, path = MutableHeaders(scope=message), scope["path"]
                headers.update(_HEADERS)
                headers["Content-Security-Policy"] = (
                    _DIAGRAM_POLICY if path == "/diagram.html" else _PAGE_POLICY
                )
                headers["Cache-Control"] = (
                    "no-cache" if path.endswith((".js", ".css", ".woff2")) else "no-store"
                )
            await send(message)

        answer = self._intercept(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
        else:
            await (answer or self._app)(scope, receive, send_guarded)

    def _intercept(self, connection: HTTPConnection) -> Response | None:
        host = connection.headers.get("host", "")
        if host_name(host) not in self._hosts:
            return PlainTextResponse("Iris does not answer to this host name. Add it to names in [web].", 403)
        if not self._from_page(connection, host):
            return PlainTextResponse("Iris takes requests only from her own page.", 403)
        if connection.scope["path"] == "/" and self._keys.admits(connection.query_params.get("token", "")):
            return self._sign_in(connection)
        if not self._keys.knows(connection.cookies.get(self._cookie_name, "")):
            return PlainTextResponse("Sign in by opening the address that `iris web url` prints.", 401)
        return None

    def _from_page(self, connection: HTTPConnection, host: str) -> bool:
        """Another port on this machine is another origin, though the browser sends it the cookie."""
        headers = connection.headers
        if (origin := headers.get("origin")) is not None:
            # Some tunnels rewrite Host.
            return origin in (f"http://{host}", f"https://{host}", *(f"https://{n}" for n in self._tunnels))
        return (
            headers.get("sec-fetch-site") not in ("same-site", "cross-site")
            or connection.scope["path"] == "/"
        )

    def _sign_in(self, connection: HTTPConnection) -> Response:
        response = RedirectResponse("/", 303)
        secure = connection.headers.get("x-forwarded-proto") == "https"
        # Lax, since a strict cookie is withheld when the address is followed from a message or a QR code.
        response.set_cookie(
            self._cookie_name, self._keys.cookie, _COOKIE_S, secure=secure, httponly=True, samesite="lax"
        )
        return response
