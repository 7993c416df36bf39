"""The folder that holds an embedded site: its database, files and secret key."""

import secrets
from pathlib import Path

from filelock import FileLock

DEFAULT = "runpool-data"


def secret_key(folder: Path) -> str:
    """The folder's own key, made on first use. Only the folder's owner can read either."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def remember_address(folder: Path, address: str) -> None:
    (folder / "address").write_text(address)


def last_address(folder: Path) -> str:
    """Where the folder was last served, so that the links which other commands print lead there."""
    path = folder / "address"
    return (path.read_text() if path.exists() else "") or "http://127.0.0.1:8000"
