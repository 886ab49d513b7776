"""Writing files so that a reader never sees half of one, and no two jobs mix theirs."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

StrPath = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only if the block ends well."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(lock: Path, what: StrPath) -> Iterator[None]:
    """Hold the file `lock` for the block. The system releases it if the process is killed."""
    try:
        held = filelock.FileLock(lock).acquire(timeout=0)
    except filelock.Timeout:
        raise FileExistsError(f"another job is writing to {what}") from None
    with held:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                lock.unlink()


@contextlib.contextmanager
def own_folder(folder: Path, advice: str | None) -> Iterator[None]:
    """Make and lock a folder. Given `advice` for the error, it must be empty."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / ".lock", folder):
        if advice and any(
            file.suffix != ".part" and file.name != ".lock" for file in folder.iterdir()
        ):
            raise FileExistsError(f"{folder} is not empty: {advice}")
        for draft in folder.rglob(".*.part"):
            draft.unlink()
        yield
