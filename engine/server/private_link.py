"""The route behind a private link, which opens a workspace in this browser."""

from jinja2 import Template
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from districtlens.locations import ASSETS
from districtlens.server import settings, workspace_tokens
from districtlens.server.gate import from_this_site, set_cookie, visitor_token
from districtlens.server.tokens import is_token
from districtlens.server.workspaces import Workspace


def private_path(token: str) -> str:
    return f"/open/{token}"


def open_workspace(request: Request) -> Response:
    token = request.path_params["token"]
    if is_token(token):
        workspace_tokens.adopt(token)
    if not (
        is_token(token) and workspace_tokens.is_current(token) and Workspace.of(token).path.is_dir()
    ):
        return _page(404, unknown=True)
    held = visitor_token(request)
    confirmed = request.method == "POST"
    if confirmed and not from_this_site(request):
        return _page(403, unknown=True)
    # The cookie may be this visitor's only way back to their own studies.
    at_stake = Workspace.of(held).studies() if held and held != token else []
    if held and at_stake and not confirmed:
        site = settings.public_url() or str(request.base_url)
        return _page(200, studies=len(at_stake), link=site.rstrip("/") + private_path(held))
    response = RedirectResponse("/", 303)
    set_cookie(response, request, token)
    return response


def _page(status: int, **values: object) -> Response:
    source = (ASSETS / "private_link.html").read_text(encoding="utf-8")
    return HTMLResponse(Template(source, autoescape=True).render(values), status)
