"""Which workspace a private token opens, and replacing a token that has got out.

A workspace's folder is named for its first token, and keeps that name, since shared links and
queued jobs hold it. Each later token has a pointer beside the folder, and a file inside the folder
says which token counts now. Only hashes of tokens are stored.
"""

from pathlib import Path

from districtlens.server import settings
from districtlens.server.tokens import is_token, key_of, new_token
from districtlens.storage import read_if_there, remove, write_text

CURRENT, PROPOSED = "link", "next-link"


def folder_of(token: str) -> Path:
    first = settings.home() / "workspaces" / key_of(token)
    return first.with_name(read_if_there(first.with_suffix(".link")) or first.name)


def is_current(token: str) -> bool:
    """True for a new visitor's token too."""
    folder = folder_of(token)
    return (read_if_there(folder / CURRENT) or folder.name) == key_of(token)


def propose(folder: Path) -> str:
    """A new token. The old one works until this is first used, so a lost page locks nobody out."""
    token = new_token()
    write_text(folder.with_name(f"{key_of(token)}.link"), folder.name)
    write_text(folder / PROPOSED, key_of(token))
    return token


def adopt(token: str) -> None:
    """If the token was proposed, make it the only one that opens its workspace."""
    folder = folder_of(token)
    if read_if_there(folder / PROPOSED) == key_of(token):
        owner = stored_owner_token()
        if owner and folder_of(owner) == folder:
            store_owner_token(token)
        write_text(folder / CURRENT, key_of(token))
        remove(folder / PROPOSED)


def stored_owner_token() -> str | None:
    token = (read_if_there(settings.home() / "owner" / "token") or "").strip()
    return token if is_token(token) else None


def store_owner_token(token: str) -> None:
    (settings.home() / "owner").mkdir(mode=0o700, exist_ok=True)
    write_text(settings.home() / "owner" / "token", token)
