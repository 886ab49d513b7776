"""Writing files so that a reader never sees half of one, and no two jobs mix theirs."""

import contextlib
import errno
import io
import itertools
import logging
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

StrPath = str | os.PathLike[str]


def _target(path: StrPath) -> Path:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    # This raises for a loop of links.
    with contextlib.suppress(FileNotFoundError):
        if stat.S_ISDIR(os.stat(path).st_mode):
            raise IsADirectoryError(f"cannot write {path}: it is a folder")
    return target


def writable(path: StrPath) -> Path:
    """The real place of a file. It must not be read-only, which replacing it would not notice."""
    target = _target(path)
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: it is read-only")
    return target


def back_up(path: StrPath) -> None:
    """Copy a file that is about to be replaced to ``NAME.bak``, or ``NAME.bak2``, and say so."""
    if not (target := writable(path)).exists() or not target.stat().st_size:
        return
    names = (
        f"{os.fspath(path)}.bak{number if number > 1 else ''}" for number in itertools.count(1)
    )
    with (
        replacing(name := next(n for n in names if not os.path.lexists(n))) as copy,
        target.open("rb") as old,
    ):
        shutil.copyfileobj(old, copy)
    shutil.copymode(target, name)
    logging.getLogger("amazons").warning("The old %s is kept as %s", path, name)


@contextlib.contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only if the block ends well."""
    target = _target(path)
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


def append(file: io.FileIO, data: bytes) -> None:
    """All of it, or on a full disk none."""
    size = os.fstat(file.fileno()).st_size
    try:
        while data:
            data = data[file.write(data) :]
    except OSError:
        file.truncate(size)
        raise


def is_hidden(path: Path) -> bool:
    """By pyarrow's rule, which covers ``.ipynb_checkpoints``, ``._*`` and ``__MACOSX``."""
    return any(part.startswith((".", "_")) for part in path.parts)


def visible(folder: Path, pattern: str) -> list[Path]:
    """What matches a glob pattern in a folder and is not hidden there, in order."""
    return sorted(path for path in folder.glob(pattern) if not is_hidden(path.relative_to(folder)))


@contextlib.contextmanager
def locked(lock: Path, what: StrPath) -> Iterator[None]:
    """Hold the file `lock` for the block. The system releases it if the process is killed."""
    try:
        held = filelock.FileLock(lock).acquire(timeout=0)
    except filelock.Timeout:
        raise FileExistsError(
            f"another job is writing to {what}. If that job was killed, on a disk that several "
            f"machines share, delete {lock}"
        ) from None
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        lock.unlink(missing_ok=True)
        raise OSError(
            f"cannot write {what}: its disk has no lock service ({error.strerror}). Write to a "
            "local disk, or mount this one with locks, as NFS's local_lock=flock does"
        ) from None
    with held:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                lock.unlink()


@contextlib.contextmanager
def own_folder(folder: Path, advice: str | None) -> Iterator[None]:
    """Make and lock a folder. Given `advice` for the error, it must have only hidden files."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / ".lock", folder):
        if advice and visible(folder, "*"):
            raise FileExistsError(f"{folder} is not empty: {advice}")
        for draft in folder.rglob(f".*.{'[0-9a-f]' * 8}.part"):
            draft.unlink()
        yield
