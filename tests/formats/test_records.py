"""JSON, JSON Lines, Parquet's types and workbooks."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from rotcore.formats import text
from tests import made

WORDS = ["1990", "the", '"', "a,b", "NaN", "007", "дом", "}", "new york", "null"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).round(4).astype(np.float32)
ROWS = list(zip(WORDS, VECTORS.tolist(), strict=True))
LISTS = [{"word": word, "embedding": vector} for word, vector in ROWS]
FRAME = pd.DataFrame(VECTORS.astype(float), WORDS).add_prefix("d").rename_axis("word")
NAMED = FRAME.reset_index()
SHEET = [list(NAMED), *([word, *vector] for word, vector in ROWS)]


def lines(records, end="\n"):
    return "".join(json.dumps(record, ensure_ascii=False) + end for record in records)


def typed(words, vectors):
    return made.parquet(pa.table({"w": pa.array(WORDS, words), "v": pa.array([*VECTORS], vectors)}))


FILES = {
    "a dictionary": json.dumps(dict(ROWS)),
    "indented": json.dumps(dict(ROWS), indent=2),
    "UTF-16": json.dumps(dict(ROWS), indent=2, ensure_ascii=False).encode("utf-16"),
    "records": json.dumps(LISTS),
    "records, indented": json.dumps(LISTS, indent=4),
    "a record a line": "[\n" + lines(LISTS, ",\n")[:-2] + "\n]",
    "under a key": json.dumps({"model": "tiny", "data": LISTS, "usage": {"tokens": 3}}),
    "pairs": json.dumps(ROWS),
    "two lists": json.dumps({"words": WORDS, "vectors": VECTORS.tolist()}),
    "lines": lines(LISTS),
    "lines, spaced and marked": "\ufeff" + lines(LISTS, "\r\n\r\n"),
    "lines, old Mac": lines(LISTS, "\r"),
    "lines, vector first": lines({"v": vector, "w": word} for word, vector in ROWS),
    "lines of one word each": lines({word: vector} for word, vector in ROWS),
    "pandas records": NAMED.to_json(orient="records"),
    "pandas lines": NAMED.to_json(orient="records", lines=True),
    "pandas index": FRAME.to_json(orient="index"),
    "pandas columns": NAMED.to_json(),
    "pandas columns, by word": FRAME.to_json(),
    "numbers in quotes": json.dumps({word: list(map(str, vector)) for word, vector in ROWS}),
    "a batch of one": made.parquet({"w": WORDS, "v": VECTORS[:, None].tolist()}),
    "tensors": made.parquet(
        {"w": WORDS, "v": pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)}
    ),
    "pandas split": FRAME.to_json(orient="split"),
    "pandas values": NAMED.to_json(orient="values"),
    "string_view": typed(pa.string_view(), pa.list_(pa.float32(), 5)),
    "large types": typed(pa.large_string(), pa.large_list(pa.float32())),
    "categories": typed(pa.dictionary(pa.int8(), pa.string()), pa.list_(pa.float32())),
    "bytes": typed(pa.binary(), pa.list_(pa.float32())),
    "a workbook": made.workbook({"Vectors": SHEET}),
    "a title and a margin": made.workbook(
        {"S": [[], [None, "My vectors"], [], *([None, None, *row] for row in SHEET)]}
    ),
    "no header": made.workbook({"S": SHEET[1:]}),
    "lists in cells": made.workbook({"S": [["word", "v"], *([w, str(v)] for w, v in ROWS)]}),
}


@pytest.mark.parametrize("name", FILES)
def test_files(save, name):
    model = rotcore.load(save(FILES[name]))
    assert model.words == WORDS
    np.testing.assert_array_equal(model.vectors, VECTORS)


@given(st.sampled_from(["a dictionary", "indented", "records", "lines"]), st.integers(4, 300))
def test_where_a_chunk_ends_changes_nothing(save, name, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHUNK", size)
        model = rotcore.load(save(FILES[name]))
    assert (model.words, model.vectors.tolist()) == (WORDS, VECTORS.tolist())


@given(st.sampled_from(["a dictionary", "records", "lines"]), st.floats(0.3, 0.99))
def test_json_that_is_cut_short_gives_no_wrong_value(save, name, share):
    content = FILES[name][: int(share * len(FILES[name]))]
    try:
        model = rotcore.load(save(content))
    except rotcore.RotcoreError as error:
        assert "cut short" in str(error)
    else:
        assert model.vectors.tolist() == VECTORS[: len(model)].tolist()
        assert content.rstrip().endswith("]}") or "cut short" in model.notes[0]


def test_other_fields_are_named_and_are_no_dimensions(save):
    records = [{"id": 7 * n, **each, "norm": 1.5, "tags": ["a"]} for n, each in enumerate(LISTS)]
    model = rotcore.load(save(lines(records)))
    assert (model.words, model.vectors.tolist()) == (WORDS, VECTORS.tolist())
    assert model.notes == ["Beside the vectors, kept 3 columns of the table: “id”, “norm”, “tags”."]


@pytest.mark.parametrize(
    ("vector", "message"),
    [([0.5], "Row 4 has 1 number where the vectors have 5"), ([1, 2, "x", 4, 5], "Row 4 has “.*x")],
)
def test_a_bad_record_is_named(save, vector, message):
    with pytest.raises(rotcore.RotcoreError, match=message):
        rotcore.load(save(lines([*LISTS[:3], {"word": "w", "embedding": vector}, *LISTS[3:]])))


@pytest.mark.parametrize(
    "listing",
    [
        WORDS,
        dict(sorted(zip(WORDS, range(10), strict=True))),
        dict(reversed(list(enumerate(WORDS)))),
        [{"word": word} for word in WORDS],
    ],
    ids=["a list", "word to id", "id to word", "records"],
)
def test_a_json_vocabulary_names_a_matrix(save, listing):
    model = rotcore.load([save(made.npy(VECTORS)), save(json.dumps(listing), "vocab.json")])
    assert (model.words, model.vectors.tolist()) == (WORDS, VECTORS.tolist())


def test_the_largest_sheet_is_read_and_a_near_tie_is_asked_about(save):
    model = rotcore.load(save(made.workbook({"About": [["Made in May"]], "Data": SHEET})))
    assert model.notes == ["Read only sheet 2 of these: 1 “About”, 2 “Data”."]
    path = save(made.workbook({"Old": SHEET[:-1], "New": SHEET}))
    with pytest.raises(rotcore.RotcoreError, match="1 “Old”, 2 “New”"):
        rotcore.load(path)
    assert rotcore.load(path, reading=rotcore.Reading(sheet=1)).words == WORDS[:-1]


def test_a_fault_in_a_workbook_has_the_row_and_column_that_excel_shows(save):
    rows = [[], [], *([None, *row] for row in [*SHEET[:8], ["w", 1, 2, "x", 4, 5], *SHEET[8:]])]
    with pytest.raises(rotcore.RotcoreError, match="Row 11 has “x”") as refusal:
        rotcore.load(save(made.workbook({"S": rows})))
    assert refusal.value.readings["reading"].parts["names"] == (2,)


def test_one_far_cell_does_not_exhaust_memory(save):
    with pytest.raises(rotcore.RotcoreError, match="span 4,000,000,000 cells"):
        rotcore.load(save(made.workbook({"S": SHEET}, far=(1_000_000, 4000))))


def test_a_doubtful_decimal_mark_in_json_is_asked_about(save):
    path = save(json.dumps([{"word": word, "a": "1,234", "b": "2,345"} for word in "abcde"]))
    with pytest.raises(rotcore.RotcoreError, match="decimal mark or a thousands separator"):
        rotcore.load_counts(path)
    counts = rotcore.load_counts(path, reading=rotcore.Reading(decimal="point"))
    assert counts.matrix[0, 0] == 1234
