"""Small models and files, written without any of rotcore's own code."""

import io
import json
import struct
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

import rotcore

AWKWARD = [
    "</s>",
    "**x**",
    "<b>",
    "=1+2",
    "<script>alert(1)</script>",
    "50%_a&b",
    "![i](http://127.0.0.1:9/i)",
    "$x$",
    "`",
    "שלום",
    '"',
    "007",
]


def random_model(words=200, dimensions=12, seed=0, names=()):
    random = np.random.default_rng(seed)
    vectors = random.gamma(1, size=(words, dimensions)) * np.linspace(2, 0.5, dimensions) - 0.6
    return rotcore.Embedding([*names, *(f"w{i}" for i in range(len(names), words))], vectors)


def unit(model):
    vectors = model.vectors.astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def orthogonal(size, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((size, size)))[0]


def text(words, vectors, header=True, separator=" ", end="\n"):
    rows = [
        separator.join([word, *map(str, vector)])
        for word, vector in zip(words, vectors, strict=True)
    ]
    top = [f"{len(words)} {len(vectors[0])}"] if header else []
    return "".join(row + end for row in top + rows)


def binary(words, vectors, end=b"\n"):
    tokens = [word if isinstance(word, bytes) else word.encode() for word in words]
    rows = (
        token + b" " + np.asarray(vector, "<f4").tobytes() + end
        for token, vector in zip(tokens, vectors, strict=True)
    )
    return f"{len(words)} {len(vectors[0])}\n".encode() + b"".join(rows)


def npy(array, **options):
    out = io.BytesIO()
    np.save(out, array, **options)
    return out.getvalue()


def parquet(table):
    """From an Arrow table or a pandas frame."""
    out = io.BytesIO()
    pq.write_table(pa.table(table), out)
    return out.getvalue()


def workbook(sheets, far=None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if far:
        sheet.cell(*far, "stray")
    book.save(out)
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def safetensors(tensors):
    """From names to (dtype, array)."""
    header, data = {}, b""
    for name, (dtype, array) in tensors.items():
        header[name] = {
            "dtype": dtype,
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    encoded = json.dumps(header).encode()
    return struct.pack("<Q", len(encoded)) + encoded + data


def tokenizer(pieces, special=(), byte_level=False):
    added = [{"id": pieces.index(piece), "content": piece, "special": True} for piece in special]
    return json.dumps(
        {
            "added_tokens": added,
            "decoder": {"type": "ByteLevel" if byte_level else "WordPiece"},
            "model": {"vocab": {piece: number for number, piece in enumerate(pieces)}},
        }
    )


def planted_topics(topics, others=(), rows=1000, dimensions=24):
    """Gaussian rows, but each topic's words lie far out along a direction of their own."""
    topics = [topic.split() for topic in topics]
    words = list(dict.fromkeys([*(word for topic in topics for word in topic), *others]))
    words += [str(row) for row in range(len(words), rows)]
    vectors = np.random.default_rng(0).standard_normal((len(words), dimensions))
    for axis, topic in enumerate(topics):
        vectors[[words.index(word) for word in topic], axis] += 20
    return rotcore.Embedding(words, vectors @ orthogonal(dimensions))
