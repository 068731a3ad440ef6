"""Writing a file on the person's own disk, so that it appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import IO

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import quoted

Write = Callable[[IO[bytes]], object]

OPEN_FILES = Path("/proc/self/fd")
"""The folder in which Linux lists this process's open files, even those with no name."""
LONGEST_STEM = 50
"""How much of a name its temporary file keeps. At 4 bytes a character, that fits in 255."""


def write_whole(path: Path, write: Write) -> None:
    """Make or replace a file. One that is replaced keeps its permissions, and its links stay."""
    try:
        with _replacing(path.resolve()) as out:
            write(out)
    except OSError as error:
        raise RotcoreError(f"Cannot write {path}: {error.strerror}.") from error
    except UnicodeEncodeError as error:
        raise RotcoreError(
            f"Cannot write {path}: {quoted(error.object)} holds half of a character (a lone "
            "surrogate), which no file of text can. Mend or remove that row."
        ) from error


def save_new(path: Path, write: Write) -> Path:
    """Write a file, under a numbered name if that one is taken, and return its path."""
    with suppress(OSError):  # writing gives the cause
        path.parent.mkdir(parents=True, exist_ok=True)
    others = (path.with_name(f"{number}-{path.name}") for number in count(2))
    free = next(each for each in chain([path], others) if not each.exists())
    write_whole(free, write)
    return free


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    """Yield a new file, which takes the place of `target` once the block has ended well."""
    if target.exists() and not target.is_file():  # a pipe or a device is written to, not replaced
        with target.open("wb") as out:
            yield out
        return
    if target.exists():
        target.open("r+b").close()  # a rename alone would replace a read-only file
    # On a system without unnamed files, a kill leaves this one behind. So it is not hidden, and
    # its name shows what it was for.
    part = target.with_name(f"{target.name[:LONGEST_STEM]}.{secrets.token_hex(4)}.part")
    try:
        unnamed = _unnamed_file(target.parent)
        with unnamed or part.open("xb") as out:
            if target.exists():
                _copy_permissions(target.stat(), out.fileno())
            yield out
            out.flush()
            os.fsync(out.fileno())
            if unnamed:
                _give_name(unnamed, part)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def _unnamed_file(folder: Path) -> IO[bytes] | None:
    """Return a file that vanishes if this process is killed, where the system has such files."""
    if hasattr(os, "O_TMPFILE") and OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _give_name(unnamed: IO[bytes], path: Path) -> None:
    """Link an unnamed file into its folder at `path`."""
    # Given no folder, os.link would link the symbolic link in /proc, and not its file.
    folder = os.open(OPEN_FILES, os.O_RDONLY)
    try:
        os.link(str(unnamed.fileno()), path, src_dir_fd=folder, follow_symlinks=True)
    finally:
        os.close(folder)


def _copy_permissions(old: os.stat_result, new: int) -> None:
    """Give the open file `new` the group, owner and mode of `old`, as far as that is allowed."""
    if os.name != "posix":
        return
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):  # only some people may give a file away
            os.fchown(new, owner, group)
    with suppress(OSError):  # some file systems, such as FAT, have no permissions
        os.fchmod(new, stat.S_IMODE(old.st_mode))
