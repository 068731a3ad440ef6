"""Small models and files, written without any of rotcore's own code."""

import csv
import io
import json
import re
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


SUBJECTS = {
    "billing": ["charged twice", "duplicate payment", "billed again"],
    "delivery": ["parcel never arrived", "courier is late", "tracking number"],
    "login": ["forgot password", "account locked", "reset link"],
    "refunds": ["refund missing", "returned the item", "money back"],
}
OPENINGS = ["How can I fix the", "Hello, there is the", "Please help me with the", "Why is the"]


def tickets(rows=400, dimensions=16):
    """Texts, vectors and columns, sorted by category. Each category has a direction."""
    random = np.random.default_rng(0)
    categories = np.repeat(list(SUBJECTS), rows // 4)
    texts = [
        f"{random.choice(OPENINGS)} {random.choice(SUBJECTS[category])} for order {row}?"
        for row, category in enumerate(categories)
    ]
    vectors = random.standard_normal((rows, dimensions))
    vectors[range(rows), np.arange(rows) // (rows // 4)] += random.exponential(3, rows) + 3
    rating = np.clip(
        np.round(4 - 2 * (categories == "refunds") + random.normal(0, 0.7, rows)), 1, 5
    )
    columns = {"category": categories.tolist(), "rating": rating.astype(int).tolist()}
    return texts, (vectors @ orthogonal(dimensions)).astype(np.float32), columns


def tickets_table(with_vectors=True, **options):
    texts, vectors, columns = tickets(**options)
    ids = {"ticket_id": [f"T-{row}" for row in range(len(texts))]}
    return ids | {"text": texts} | columns | ({"vector": vectors.tolist()} if with_vectors else {})


def table_csv(table, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([list(table), *zip(*table.values(), strict=True)])
    return out.getvalue()


def encoder(**more_files):
    """A hub repository of a tiny encoder, and the tokens and table that it is made of.

    A token's state is its row of the table, plus a tenth of the mean of its text's, padding too.
    """
    from onnx import TensorProto, helper, numpy_helper

    phrases = " ".join([*OPENINGS, *(each for some in SUBJECTS.values() for each in some), "query"])
    tokens = ["[UNK]", "[CLS]", "[SEP]", *sorted(set(re.findall(r"\w+", phrases.lower())))]
    table = np.random.default_rng(0).standard_normal((len(tokens), 16)).astype(np.float32)
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("ReduceMean", ["rows"], ["mean"], axes=[1]),
        helper.make_node("Mul", ["mean", "tenth"], ["context"]),
        helper.make_node("Add", ["rows", "context"], ["last_hidden_state"]),
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "n"])
            for name in ("input_ids", "attention_mask")
        ],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["b", "n", 16])],
        [
            numpy_helper.from_array(table, "table"),
            numpy_helper.from_array(np.float32([0.1]), "tenth"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    splitter = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {
            "direction": "Right",
            "max_length": 3,
            "strategy": "LongestFirst",
            "stride": 0,
        },
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: number for number, token in enumerate(tokens)},
        },
    }
    files = {"tokenizer.json": splitter} | more_files
    files = {name: json.dumps(content).encode() for name, content in files.items()}
    return files | {"onnx/model.onnx": model.SerializeToString()}, tokens, table
