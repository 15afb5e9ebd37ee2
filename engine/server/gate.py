"""The middleware in front of every request: it hands out workspaces and keeps them apart."""

from collections.abc import Callable
from fnmatch import fnmatch
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from districtlens.server import settings, workspace_tokens
from districtlens.server.tokens import is_token, new_token

COOKIE = "districtlens_workspace"
COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow; every visit renews it
PUBLIC_FILES = ("/static/", "/component/", "/leaflet/", "/favicon")
REFUSED = 1008  # a WebSocket's closing code
UNKNOWN_HOST = (
    "District Lens does not answer to this address. Whoever runs the server must set "
    "DISTRICTLENS_URL to it and start the server again."
)

# The browser itself then refuses any outside request but the opt-in street map's.
CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "img-src 'self' data: blob: https://tile.openstreetmap.org; "
    "form-action 'self'; frame-ancestors 'self'"
)


def visitor_token(connection: HTTPConnection) -> str | None:
    token = connection.cookies.get(COOKIE, "")
    return token if is_token(token) and workspace_tokens.is_current(token) else None


def set_cookie(response: Response, connection: HTTPConnection, token: str) -> None:
    forwarded = connection.headers.get("x-forwarded-proto", "")
    public = settings.public_url() or ""
    by_public_name = urlsplit(public).netloc == connection.headers.get("host")
    schemes = (connection.url.scheme, forwarded, public if by_public_name else "")
    secure = any(scheme.startswith("https") for scheme in schemes)
    response.set_cookie(COOKIE, token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")


def from_this_site(connection: HTTPConnection) -> bool:
    """Browsers send our cookie on behalf of any other site on the same domain, or port."""
    origin = connection.headers.get("origin")
    return (
        origin is None
        or origin == settings.public_url()
        or urlsplit(origin).netloc == connection.headers.get("host")
    )


class Gate:
    def __init__(
        self, app: ASGIApp, allowed_hosts: Callable[[], list[str]], closed: tuple[str, ...]
    ) -> None:
        self.app = app
        self.allowed_hosts = allowed_hosts  # asked late, as the server's settings load after us
        self.closed = closed  # the beginnings of paths that nobody may fetch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._websocket(HTTPConnection(scope), receive, send)
        elif scope["type"] == "http":
            await self._http(HTTPConnection(scope), receive, send)
        else:
            await self.app(scope, receive, send)

    async def _websocket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        def is_shut_out() -> bool:
            token = connection.cookies.get(COOKIE, "")
            return is_token(token) and not workspace_tokens.is_current(token)

        async def until_shut_out() -> Message:
            """No click in a tab that is still open gets through once its link is replaced."""
            message = await receive()
            if message["type"] == "websocket.receive" and is_shut_out():
                await send({"type": "websocket.close", "code": REFUSED})
                return {"type": "websocket.disconnect", "code": REFUSED}
            return message

        welcome = from_this_site(connection) and not is_shut_out()
        app = self.app if welcome else WebSocketClose(REFUSED)
        await app(connection.scope, until_shut_out, send)

    async def _http(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        scope, path = connection.scope, connection.scope["path"]
        public = path.startswith(PUBLIC_FILES)
        is_page = (
            scope["method"] == "GET"
            and "text/html" in connection.headers.get("accept", "")
            and not public
            and not path.startswith("/open/")
        )

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["content-security-policy"] = CONTENT_POLICY
                headers["referrer-policy"] = "strict-origin"
                headers["x-content-type-options"] = "nosniff"
                if not public:  # or a caching proxy could hand it to the next visitor
                    headers["cache-control"] = "private, no-store"
                if is_page:
                    carrier = Response()
                    set_cookie(carrier, connection, visitor_token(connection) or new_token())
                    headers.append("set-cookie", carrier.headers["set-cookie"])
            await send(message)

        app = self.app
        if not any(
            fnmatch(connection.url.hostname or "", h) for h in self.allowed_hosts() or ["*"]
        ):
            app = PlainTextResponse(UNKNOWN_HOST, 421)
        elif path.startswith(self.closed):
            app = PlainTextResponse("Not found", 404)
        await app(scope, receive, with_headers)
