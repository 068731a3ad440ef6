"""The rotated vectors, for other programs."""

import io
import re

import numpy as np

from rotcore.arrays import blocks
from rotcore.formats import npy
from rotcore.limits import MB
from rotcore.rotations import Rotation
from rotcore.wording import counted

SPACE = re.compile(r"[ \t\r\n\v\f]")


def spaceless(words: list[str]) -> list[str]:
    """With _ for each space, and a further _ where two words would otherwise become one."""
    taken, written = set(words), []
    for word in words:
        if SPACE.search(word):
            word = SPACE.sub("_", word)
            while word in taken:
                word += "_"
            taken.add(word)
        written.append(word)
    return written


def text_notes(rotation: Rotation) -> list[str]:
    if rotation.model.holds_texts:
        return ["In word2vec text, each text is written as its row_id."]
    spaced = sum(bool(SPACE.search(word)) for word in rotation.model.words)
    return (
        [f"In word2vec text, the spaces in {counted(spaced, 'word')} become _."] if spaced else []
    )


def npz_notes(rotation: Rotation) -> list[str]:
    padded = len(rotation.model) * npy.padded_type(rotation.model.words).itemsize
    if padded < max(rotation.coordinates.nbytes, 100 * MB):
        return []
    return [f"NumPy pads each word to the longest, so it will open them in {padded / MB:,.0f} MB."]


def word2vec_text(rotation: Rotation) -> bytes:
    import pyarrow as pa
    import pyarrow.compute as pc

    words, out = spaceless(rotation.model.ids), io.BytesIO()
    out.write(f"{len(words)} {len(rotation)}\n".encode())
    for block in blocks(*rotation.coordinates.shape):
        values = rotation.coordinates[block].ravel()
        # Arrow writes the shortest digits that give the same float32 back.
        starts = pa.array(np.arange(0, len(values) + 1, len(rotation), dtype=np.int32))
        rows = pc.binary_join(
            pa.ListArray.from_arrays(starts, pa.array(values).cast(pa.string())), " "
        )
        for word, row in zip(words[block], rows.to_pylist(), strict=True):
            out.write(f"{word} {row}\n".encode())
    return out.getvalue()
