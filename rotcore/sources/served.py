"""A served model's encoder and erasures, which travel in the metadata of its Parquet file.

The app needs both to put a newly typed text into the model's space. `rotcore.save` never writes
them, since the rows' lengths before an erasure would tell how much each one lost.
"""

import base64
import json
from typing import Any

import numpy as np

from rotcore.embedding import Embedding, sample_rows
from rotcore.formats.files import File, blaming
from rotcore.formats.table import parquet
from rotcore.sources import encoders
from rotcore.store import Store, bundles

KEY = b"rotcore"


def metadata(model: Embedding) -> dict[bytes, bytes]:
    """Return what a Parquet file needs, besides its rows, to open as this very model."""
    if not (model.encoder or model.erasers):
        return {}
    space = {"encoder": model.encoder, "notes": model.remarks, **bundles.of_erasers(model)}
    return {KEY: json.dumps(space, default=_packed).encode()}


def restored(store: Store, model: Embedding, file: File) -> Embedding:
    """Return the model with the encoder and erasures that its file names, if it names any."""
    if not (store.mode.runs_any_encoder and parquet.recognises(file)):
        return model
    if not (content := parquet.metadata(file).get(KEY)):
        return model
    with blaming(file, "a model that rotcore.serve stored"):
        space = json.loads(content, object_hook=_unpacked)
        erasers, lengths = bundles.to_erasers(space), space.get("first_lengths", model.lengths)
        if any(len(eraser.centre) != model.dimensions for eraser in erasers):
            return model  # the person has since chosen other columns for the vector
        if len(lengths) != len(model):
            rows = sample_rows(len(lengths), len(model)) if model.holds_texts else slice(len(model))
            lengths = lengths[rows]
        # A file from elsewhere must not be able to start a download of its own choosing.
        encoder = space["encoder"] if encoders.is_known(store, str(space["encoder"])) else None
        notes = list(map(str, space["notes"]))
        return model.changed(encoder=encoder, erasers=erasers, first_lengths=lengths, remarks=notes)


def _packed(array: Any) -> dict[str, Any]:
    data = base64.b64encode(array.tobytes()).decode()
    return {"array": data, "type": array.dtype.str, "shape": array.shape}


def _unpacked(found: dict[str, Any]) -> Any:
    if "array" not in found:
        return found
    return np.frombuffer(base64.b64decode(found["array"]), found["type"]).reshape(found["shape"])
