"""Matrices too large to hold: written to a temporary file with no name, and mapped from there.

The system can then drop their pages when memory is short. A person's own file is never mapped,
since saving over it would change the model, or crash the program.
"""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from rotcore.base import arrays
from rotcore.base.arrays import Floats, Ints
from rotcore.base.errors import RotcoreError
from rotcore.base.limits import MB, current_limits


def most_held() -> int:
    """In bytes. Smaller arrays are not mapped, since each map holds a file open."""
    return MB * current_limits().held_mb


def is_large(values: int) -> bool:
    return 4 * values > most_held()


@contextmanager
def _naming_the_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RotcoreError(
            f"A large matrix could not be kept in {tempfile.gettempdir()}: {error.strerror}. Make "
            "room there, or set TMPDIR to another folder."
        ) from error


def _mapping(file: IO[bytes], shape: tuple[int, int]) -> Floats:
    """It outlasts the file object."""
    file.flush()
    memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.frombuffer(memory, np.float32).reshape(shape)


class Growing:
    """float32 rows as they come. Room that is never written to takes no memory."""

    def __init__(self, columns: int, expected: int | None = None) -> None:
        self._columns, self._rows = columns, 0
        self._is_large = is_large((expected or 0) * columns)
        self._room = np.empty((0 if self._is_large else expected or 0, columns), np.float32)
        self._file: IO[bytes] | None = None

    def append(self, rows: Floats) -> None:
        start, end = self._rows, self._rows + len(rows)
        if end > len(self._room) and not (self._is_large or is_large(end * self._columns)):
            filled, self._room = self._room[:start], np.empty((2 * end, self._columns), np.float32)
            self._room[:start] = filled
        if end <= len(self._room) and not self._file:
            self._room[start:end] = rows
        elif len(rows):
            with _naming_the_disk():
                if not self._file:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                    self._file.write(self._room[:start].data)
                    self._room, self._is_large = np.empty((0, self._columns), np.float32), True
                self._file.write(np.ascontiguousarray(rows, np.float32).data)
        self._rows = end

    def finished(self) -> Floats:
        if not self._file:
            return self._room[: self._rows]
        with _naming_the_disk(), self._file:
            return _mapping(self._file, (self._rows, self._columns))


def taken(matrix: Floats, rows: Ints) -> Floats:
    runs = arrays.blocks(len(rows), matrix.shape[1])
    return stacked((matrix[rows[run]] for run in runs), (len(rows), matrix.shape[1]))


def stacked(blocks: Iterable[Floats], shape: tuple[int, ...]) -> Floats:
    matrix = Growing(shape[1], shape[0])
    for block in blocks:
        matrix.append(block)
    return matrix.finished()


def side_by_side(blocks: Iterable[Floats], shape: tuple[int, int]) -> Floats:
    """From blocks of its columns."""
    start = 0
    if not is_large(shape[0] * shape[1]):
        matrix = np.empty(shape, np.float32)
        for block in blocks:
            matrix[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        return matrix
    with _naming_the_disk(), tempfile.TemporaryFile() as file:
        for block in blocks:
            for row, values in enumerate(np.ascontiguousarray(block, np.float32)):
                file.seek(4 * (row * shape[1] + start))
                file.write(values.data)
            start += block.shape[1]
        return _mapping(file, shape)
