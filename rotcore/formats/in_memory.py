"""Models to and from gensim's KeyedVectors and pandas's DataFrame."""

import io
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rotcore import formats
from rotcore.base.errors import NoVectorsError, RotcoreError
from rotcore.formats import rereading
from rotcore.formats.original import Original
from rotcore.formats.reading import Reading, given_readings
from rotcore.models.embedding import Embedding


def from_gensim(vectors: Any) -> Embedding:
    vectors = getattr(vectors, "wv", vectors)
    if not hasattr(vectors, "index_to_key"):
        raise RotcoreError(f"Expected gensim's KeyedVectors, not {type(vectors).__name__}.")
    # gensim may have made room for more words than it has.
    count = sum(key is not None for key in vectors.index_to_key)
    return Embedding(vectors.index_to_key[:count], vectors.vectors[:count], texts=False)


def to_gensim(model: Embedding) -> Any:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(model.dimensions)
    vectors.add_vectors(model.ids, model.vectors)
    return vectors


def from_dataframe(frame: Any, reading: Reading | None) -> Embedding:
    """By way of Parquet, so that one rule reads a table wherever it comes from."""
    import pandas as pd
    import pyarrow as pa

    if not isinstance(frame, pd.DataFrame):
        raise RotcoreError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    out = io.BytesIO()
    try:
        plain = _with_its_index(frame.rename(columns=str)).apply(_storable)
        plain.to_parquet(out, index=False, compression=None, use_dictionary=False)
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise RotcoreError(f"The DataFrame is not a plain table: {error}") from error
    options = formats.Options(None, readings=given_readings(reading=reading))
    files = [formats.File.of("The DataFrame", out.getvalue())]
    try:
        model = formats.read(files, options)
    except NoVectorsError as error:
        raise RotcoreError(
            "The DataFrame has texts but no vectors. Save it as Parquet, and give that to "
            'rotcore.load with encoder="minilm".'
        ) from error
    # Only the cells are kept, since the bytes hold a second copy of the vectors.
    if given := rereading.given_table(files, options):
        model.original = Original(partial(replace, given))
    return model


def _with_its_index(frame: Any) -> Any:
    """As its first column. Bare row numbers are left out where something else can name the rows."""
    index = frame.index
    if index.names != [None] or index.dtype.kind not in "iu":
        return frame.reset_index(names=["name"] if index.names == [None] else None)
    if all(dtype.kind in "iuf" for dtype in frame.dtypes):
        return frame.reset_index(names=["id"])
    is_bare = np.array_equal(index, np.arange(len(frame))) or "index" in frame
    return (frame if is_bare else frame.assign(index=index)).reset_index(drop=True)


def _storable(column: Any) -> Any:
    """Periods become dates, and any other cell that Parquet has no plain type for becomes text."""
    import pandas as pd

    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind != "O":
        return column

    def cell(value: Any) -> object:
        if isinstance(value, pd.Interval):  # in brackets it would pass for a vector
            return f"{value.left} to {value.right}"
        return np.ravel(value) if isinstance(value, list | tuple | np.ndarray) else str(value)

    return column.astype(object).map(cell, na_action="ignore")


def to_dataframe(model: Embedding) -> Any:
    import pandas as pd

    names = [f"d{number}" for number in range(model.dimensions)]
    frame = pd.DataFrame(model.vectors, pd.Index(model.words, name=model.noun), names, copy=True)
    for place, (name, column) in enumerate(model.columns.items()):
        frame.insert(place, f"{name} (column)" if name in (*names, model.noun) else name, column)
    return frame
