"""The demo's folder. Its links sign in without a password, so it never shares a folder with a real site."""

import shutil
from pathlib import Path

DEFAULT = "runpool-demo"
BEGUN, READY = "demo.begun", "demo.ready"
LOCK = "serve.lock"


def may_hold_demo(folder: Path) -> bool:
    return (folder / BEGUN).exists() or all(path.name == LOCK for path in folder.iterdir())


def begin(folder: Path) -> bool:
    """Whether the demo has yet to be built. One that was interrupted never printed a link, and is cleared away."""
    if (folder / READY).exists():
        return False
    for path in folder.glob("runpool.sqlite3*"):
        path.unlink()
    shutil.rmtree(folder / "files", ignore_errors=True)
    (folder / BEGUN).touch()
    return True


def finish(folder: Path) -> None:
    (folder / READY).touch()
