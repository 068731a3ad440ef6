"""Counts and their co-clusterings, as cached tasks."""

import re
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from rotcore.coclusters import Validation, check_classes, cocluster, validate
from rotcore.coclusters.bigrams import read_bigrams, sample_bigrams
from rotcore.coclusters.counts import Counts
from rotcore.coclusters.result import Coclustering
from rotcore.coclusters.tables import read_table
from rotcore.disk import Bundle
from rotcore.errors import RotcoreError, quoted
from rotcore.formats import File
from rotcore.library import Library, Task, models, uploads
from rotcore.library.models import ROWS_PREFIX, Model
from rotcore.progress import Progress, part
from rotcore.sources.about import About
from rotcore.sources.samples import BIGRAMS
from rotcore.store import Kind, Upload, from_bundle, to_bundle

HEAVY_CELLS = 300_000
CLASS_CHOICES = (2, 5, 10, 20, 40, 80)
STORED = ("membership", "transition", "emission", "singular_values", *Validation._fields)


def about(library: Library, data_id: str, visitor: str) -> About:
    is_sample = data_id == BIGRAMS.name
    return (
        BIGRAMS if is_sample else models.about_upload(library, data_id, visitor, "corpus", "table")
    )


def is_table(library: Library, data_id: str) -> bool:
    return data_id != BIGRAMS.name and library.store.upload(data_id).kind == "table"


def _restore(bundle: Any) -> Counts:
    shape = (len(bundle["rows"]), len(bundle["columns"]))
    matrix = coo_array((bundle["values"], tuple(bundle["places"])), shape)
    return Counts(bundle["rows"], bundle["columns"], matrix, bundle["notes"])


def _size(found: Counts) -> int:
    return int(24 * found.matrix.nnz + models.WORD_BYTES * sum(found.matrix.shape))


def counts(library: Library, data_id: str, vocabulary: int) -> Task[Counts]:
    if data_id == BIGRAMS.name:
        return library.task(
            "Opening the sample",
            ["counts", data_id, vocabulary],
            lambda _: sample_bigrams(vocabulary),
            size=_size,
        )
    return _counted(library, library.store.upload(data_id), vocabulary)


def _counted(
    library: Library, upload: Upload, vocabulary: int, file: File | None = None
) -> Task[Counts]:
    def compute(progress: Progress) -> Bundle:
        source = file or library.store.files(upload)[0]
        if upload.kind == "table":
            found = read_table(source, upload.encoding, library.limits, progress)
        else:
            found = read_bigrams(source, vocabulary, upload.encoding, library.limits, progress)
        cells = found.matrix.tocoo()
        names = {"rows": found.rows, "columns": found.columns, "notes": found.notes}
        return names | {"places": np.array(cells.coords), "values": cells.data}

    settings = ["counts", upload.id, upload.kind == "corpus" and vocabulary]
    return library.stored_task("Counting", upload.id, settings, compute, _restore, True, _size)


def add(
    library: Library,
    kind: Kind,
    file: File,
    visitor: str,
    vocabulary: int,
    encoding: str | None,
    progress: Progress,
) -> str:
    upload = uploads.describe(library, kind, [file], None, encoding)
    _counted(library, upload, vocabulary, file).run(progress)
    library.store.add(upload, [file], visitor)
    return upload.id


def coclustering(source: Task[Counts], data_id: str, rows: int, columns: int) -> Task[Coclustering]:
    library, found = source.library, source.run()
    check_classes(found, rows, columns, library.limits)

    def compute(progress: Progress) -> Bundle:
        result = cocluster(found, rows, columns, progress=progress)
        return {name: getattr(result, name) for name in STORED}

    return library.stored_task(
        "Factoring",
        data_id,
        ["coclusters", source.key, rows, columns],
        compute,
        lambda bundle: Coclustering(found, **bundle),
        found.matrix.nnz * max(rows, columns) > 20 * HEAVY_CELLS,
        lambda result: _size(found) + result.membership.nbytes + 2 * result.emission.nbytes,
    )


def perplexities(source: Task[Counts], data_id: str) -> Task[dict[int, float]]:
    """Held out, by the number of classes on each side."""
    library, found = source.library, source.run()
    choices = [
        size for size in CLASS_CHOICES if size <= min(*found.matrix.shape, library.limits.classes)
    ]

    def compute(progress: Progress) -> Bundle:
        steps = (
            part(progress, i / len(choices), (i + 1) / len(choices)) for i in range(len(choices))
        )
        return {
            "all": [
                validate(found, size, size, step).perplexity
                for size, step in zip(choices, steps, strict=True)
            ]
        }

    return library.stored_task(
        "Trying other numbers of classes",
        data_id,
        ["perplexities", source.key, choices],
        compute,
        lambda bundle: dict(zip(choices, bundle["all"], strict=True)),
        heavy=True,
    )


def rows_id(data_id: str, vocabulary: int, dimensions: int) -> str:
    return f"{ROWS_PREFIX}{data_id}:{vocabulary}:{dimensions}"


def parse_rows_id(model_id: str) -> tuple[str, int, int]:
    if not (
        match := re.fullmatch(rf"{ROWS_PREFIX}([\w-]+):([1-9]\d{{0,6}}):([1-9]\d{{0,2}})", model_id)
    ):
        raise RotcoreError(f"There is no model called {quoted(model_id)}.")
    return match[1], int(match[2]), int(match[3])


def rows_model(library: Library, model_id: str, words: int | None) -> Task[Model]:
    data_id, vocabulary, dimensions = parse_rows_id(model_id)

    def compute(progress: Progress) -> Bundle:
        found = counts(library, data_id, vocabulary).run(progress)
        library.limits.check_size(max(found.matrix.shape), dimensions)
        return to_bundle(found.row_vectors(dimensions))

    return library.stored_task(
        "Factoring",
        data_id,
        ["rows", model_id, words],
        compute,
        lambda bundle: Model(library, model_id, from_bundle(bundle).first(words)),
        data_id != BIGRAMS.name,
        models.size_of,
    )
