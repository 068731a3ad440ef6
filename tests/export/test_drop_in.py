"""A saved model has every row and cell of its source, and never replaces it with less."""

import gzip
import io
import json
import pickle
import signal
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as some

import rotcore
from rotcore.cli import main
from rotcore.formats import named_lists
from rotcore.present.files import replacing
from tests import made

MODEL = made.random_model(60, 6)
LISTS = {"x": MODEL.words[10:15], "y": MODEL.words[15:20]}
TEXTS, VECTORS, COLUMNS = made.tickets(80, 8)


def without_the_gap(vectors, unit=None):
    """The projection, written out, for lists that are rows 10 to 14 and 15 to 19."""
    unit = made.unit(MODEL) if unit is None else unit
    gap = unit[10:15].mean(axis=0) - unit[15:20].mean(axis=0)
    return vectors - np.outer(vectors @ gap, gap) / (gap @ gap)


@pytest.fixture
def long(save):
    """More words than are loaded by default."""
    model = made.random_model(10_050, 4)
    return model, save(made.binary(model.words, model.vectors), "m.bin")


def test_a_model_that_was_cut_by_default_is_saved_whole_even_over_its_source(long):
    model, path = long
    rotcore.save(rotcore.erase(rotcore.load(path), LISTS), path)
    saved = KeyedVectors.load_word2vec_format(path, binary=True)
    assert saved.index_to_key == model.words
    expected = without_the_gap(model.vectors, made.unit(model))
    assert saved.vectors == pytest.approx(expected, abs=1e-5)


def test_fewer_rows_are_saved_only_where_they_were_asked_for(long, tmp_path):
    _, path = long
    cleaned, out = rotcore.erase(rotcore.load(path), LISTS), tmp_path / "out.npz"
    for model, options, count in (
        (rotcore.erase(rotcore.load(path, 500), LISTS), {}, 500),
        (cleaned.first(40), {}, 40),
        (cleaned, {"drop_in": False}, 10_000),
        (rotcore.load(path), {}, 10_000),
        (pickle.loads(pickle.dumps(cleaned)), {}, 10_050),
    ):
        rotcore.save(model, out, **options)
        assert len(np.load(out)["words"]) == count


def test_nothing_writes_less_over_its_own_source(long, save, tmp_path):
    _, path = long
    link = tmp_path / "link.bin"
    link.symlink_to(path)
    table = save(made.table_csv(made.tickets_table(rows=80, dimensions=8)), "t.csv")
    parquet = save(made.parquet(made.tickets_table(rows=80, dimensions=8)), "t.parquet")
    spaced = save(made.text(["New York", *MODEL.words[1:]], MODEL.vectors), "spaced.vec")
    text_named_bin = save(made.text(MODEL.words, MODEL.vectors), "text.bin")
    glove = save(made.text(MODEL.words, MODEL.vectors, header=False), "glove.vec")
    pairs = save("".join(f"{word},{word}\n" for word in MODEL.words), "pairs.csv")
    tickets = rotcore.load(table)
    for result, target in (
        (rotcore.load(path), path),
        (rotcore.load(path), link),
        (rotcore.erase(rotcore.load(path, 500), LISTS), path),
        (rotcore.load(path, None).first(10), path),
        (rotcore.erase(rotcore.load(parquet), "category"), parquet),
        (rotcore.erase(rotcore.load(spaced), LISTS), spaced),
        (rotcore.erase(rotcore.load(text_named_bin), LISTS), text_named_bin),
        (rotcore.erase(rotcore.load(glove), LISTS), glove),
        (rotcore.place(rotcore.rotate(tickets), TEXTS[:3], 1), table),
        (rotcore.compare(tickets, tickets), table),
        (rotcore.compare(MODEL, MODEL, dictionary=pairs), pairs),
    ):
        before = target.read_bytes()
        with pytest.raises(rotcore.RotcoreError, match="would lose"):
            rotcore.save(result, target)
        assert target.read_bytes() == before


def test_a_source_that_has_changed_is_not_copied_from(long, tmp_path):
    _, path = long
    cleaned = rotcore.erase(rotcore.load(path), LISTS)
    path.write_bytes(made.binary(MODEL.words, MODEL.vectors[:, :4]))
    with pytest.raises(rotcore.RotcoreError, match="changed or moved"):
        rotcore.save(cleaned, tmp_path / "out.vec")
    whole = rotcore.erase(rotcore.load(path), LISTS)
    path.unlink()
    rotcore.save(whole, tmp_path / "out.vec")
    assert rotcore.load(tmp_path / "out.vec").words == MODEL.words


@pytest.mark.parametrize("command", ["explain", "erase"])
def test_the_command_never_writes_over_its_lists(save, capsys, command):
    model = save(made.text(MODEL.words, MODEL.vectors))
    lists = save(made.parquet(LISTS), "l.parquet")
    before = lists.read_bytes()
    assert main([command, str(model), "--lists", str(lists), "-o", str(lists)]) == 1
    assert "would lose your lists" in capsys.readouterr().err
    assert lists.read_bytes() == before


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_replaced_file_keeps_its_mode_and_its_link(save, monkeypatch, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.setattr(replacing, "_unnamed_file", lambda _: None)
    target = save("old", "kept/m.vec")
    target.chmod(0o600)
    link = target.with_name("link.vec")
    link.symlink_to(target)
    rotcore.save(MODEL, link)
    assert link.is_symlink()
    assert (target.stat().st_mode & 0o777, rotcore.load(target).words) == (0o600, MODEL.words)
    with pytest.raises(ZeroDivisionError):
        replacing.write_whole(link, lambda out: out.write(b"half") / 0)
    assert rotcore.load(target).words == MODEL.words
    assert sorted(each.name for each in target.parent.iterdir()) == ["link.vec", "m.vec"]


def test_a_killed_export_leaves_nothing(save):
    target = save("old", "kept/m.vec")
    program = (
        "import os, pathlib, sys; from rotcore.present.files.replacing import write_whole; "
        "write_whole(pathlib.Path(sys.argv[1]), "
        "lambda out: (out.write(bytes(99_999)), out.flush(), os.kill(os.getpid(), 9)))"
    )
    killed = subprocess.run([sys.executable, "-c", program, target], timeout=60)
    assert killed.returncode == -signal.SIGKILL
    assert (list(target.parent.iterdir()), target.read_text()) == ([target], "old")


@pytest.mark.parametrize("kind", ["vec", "bin", "npz", "parquet"])
def test_a_token_table_keeps_every_id(save, tmp_path, kind):
    pieces = ["[PAD]", "[unused0]", *MODEL.words[2:57], "[SEP]"]  # the table has two rows more
    vectors = np.vstack([np.zeros((1, 6), np.float32), MODEL.vectors[1:]])
    save(made.safetensors({"embed_tokens.weight": ("F32", vectors)}), "hf/model.safetensors")
    save(made.tokenizer(pieces, special=["[PAD]", "[SEP]"]), "hf/tokenizer.json")
    lists, out = save(named_lists.written(LISTS), "lists.txt"), tmp_path / f"out.{kind}"
    assert main(["erase", str(tmp_path / "hf"), "--lists", str(lists), "-o", str(out)]) == 0
    if kind in ("vec", "bin"):
        saved = KeyedVectors.load_word2vec_format(out, binary=kind == "bin")
        words, found = saved.index_to_key, saved.vectors
    else:
        saved, plural = (
            np.load(out) if kind == "npz" else pd.read_parquet(out),
            "s" * (kind == "npz"),
        )
        words, found = saved[f"word{plural}"].tolist(), np.stack(saved[f"vector{plural}"])
    assert words[:58] == pieces
    assert found == pytest.approx(without_the_gap(vectors), abs=1e-5)


def test_a_published_token_table_keeps_every_id(hub, tmp_path):
    table = made.safetensors({"embed_tokens.weight": ("F32", MODEL.vectors)})
    tokens = made.tokenizer(["[CLS]", *MODEL.words[1:]], special=["[CLS]"]).encode()
    hub.put_on_the_hub({"model.safetensors": table, "tokenizer.json": tokens})
    rotcore.save(rotcore.erase(rotcore.load("hf:o/m"), LISTS), tmp_path / "out.npz")
    saved = np.load(tmp_path / "out.npz")
    assert saved["vectors"] == pytest.approx(without_the_gap(MODEL.vectors), abs=1e-5)


@given(
    some.lists(some.sampled_from([b"w1", b"w2", b"caf\xc3", b"zero"]), max_size=5),
    some.permutations(range(60)),
)
def test_repeats_zeros_and_broken_words_keep_their_rows_whatever_the_ranking(
    save, tmp_path, more, ranking
):
    words = [*(word.encode() for word in MODEL.words), *more]
    extra = [MODEL.vectors[row] * (word != b"zero") for row, word in enumerate(more)]
    vectors = np.vstack([MODEL.vectors, *extra])
    path = save(gzip.compress(made.binary(words, vectors)), "m.bin.gz")
    counts = "".join(f"w{row} {1000 - rank}\n" for rank, row in enumerate(ranking))
    cleaned = rotcore.erase(rotcore.load(path, frequencies=save(counts, "counts.txt")), LISTS)
    rotcore.save(cleaned, tmp_path / "out.bin")
    assert (tmp_path / "out.bin").read_bytes() == made.binary(
        words, cleaned.erasure.transform(vectors)
    )


def test_an_npz_keeps_its_members_and_their_types(save):
    out = io.BytesIO()
    np.savez(out, vocab=MODEL.words, emb=MODEL.vectors.astype("f8"), seed=7)
    path = save(out.getvalue(), "m.npz")
    rotcore.save(rotcore.erase(rotcore.load(path), LISTS), path)
    with np.load(path) as saved:
        assert (saved.files, saved["seed"], saved["emb"].dtype) == (
            ["vocab", "emb", "seed"],
            7,
            "f8",
        )
        assert saved["emb"] == pytest.approx(without_the_gap(MODEL.vectors), abs=1e-5)


def awkward_table():
    rows = range(len(TEXTS))
    return pa.table(
        {
            "id": [2**62 + row for row in rows],
            "body": pa.array([f" {text}" for text in TEXTS[:-1]] + [None], pa.large_string()),
            "is_urgent": [row % 3 == 0 for row in rows],
            "category": pa.array(COLUMNS["category"]).dictionary_encode(),
            "sent": pa.array([10**18 + row for row in rows], pa.timestamp("ns", "Asia/Tokyo")),
            "day": [date(2024, 1, 1 + row % 28) for row in rows],
            "zip": ["94110"] * len(TEXTS),
            "price": [Decimal("1.10")] * len(TEXTS),
            "tags": [["a", "b"][: row % 3] for row in rows],
            "about": [{"user": row} for row in rows],
        }
    )


LISTED = pa.array(VECTORS.tolist(), pa.list_(pa.float64()))


@pytest.mark.parametrize(
    "vector",
    [
        {"embedding": LISTED},
        {"embedding": pa.array([None, *VECTORS[1:].tolist()], pa.large_list(pa.float32()))},
        {"embedding": LISTED.cast(pa.list_(pa.float16(), 8))},
        {"embedding": pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)},
        {"embedding": pa.array(map(json.dumps, VECTORS.tolist()))},
        {f"e{place}": pa.array(column.astype("f8")) for place, column in enumerate(VECTORS.T)},
    ],
    ids=["list", "missing", "half", "tensor", "text", "columns"],
)
def test_parquet_comes_back_with_only_its_vectors_changed(save, tmp_path, vector):
    table = awkward_table()
    for place, (heading, column) in enumerate(vector.items(), 3):
        table = table.add_column(place, heading, column)
    path, out = save(made.parquet(table), "t.parquet"), tmp_path / "out.parquet"
    before, cleaned = pq.read_table(path), rotcore.erase(rotcore.load(path), "category")
    rotcore.save(cleaned, out, keep_erased=True)
    after = pq.read_table(out)
    assert after.schema == before.schema
    assert after.drop_columns(list(vector)) == before.drop_columns(list(vector))
    assert [after[each].null_count for each in vector] == [
        each.null_count for each in vector.values()
    ]
    assert rotcore.load(out).vectors == pytest.approx(cleaned.vectors, abs=0.01)
    rotcore.save(cleaned, out)
    assert pq.read_table(out) == after.drop_columns("category")


def test_pandas_gets_its_frame_back(save, tmp_path):
    frame = awkward_table().to_pandas()[:-1].assign(vector=list(VECTORS[:-1])).set_index("id")
    frame.to_parquet(tmp_path / "t.parquet")
    rotcore.save(
        rotcore.erase(rotcore.load(tmp_path / "t.parquet"), "category"), tmp_path / "o.parquet"
    )
    before, after = (pd.read_parquet(tmp_path / name) for name in ("t.parquet", "o.parquet"))
    assert b"category" not in pq.read_schema(tmp_path / "o.parquet").metadata[b"pandas"]
    pd.testing.assert_frame_equal(
        after.drop(columns="vector"), before.drop(columns=["vector", "category"])
    )


def test_a_model_from_memory_keeps_the_types_that_it_was_given(tmp_path):
    kept = awkward_table().select(["id", "is_urgent", "sent"]).to_pandas()
    frame = kept.assign(text=TEXTS, vector=list(VECTORS))
    for model in (
        rotcore.Embedding(TEXTS, VECTORS, columns=kept),
        rotcore.Embedding.from_dataframe(frame),
    ):
        rotcore.save(model.first(30), tmp_path / "out.parquet")
        saved = pd.read_parquet(tmp_path / "out.parquet").set_index("text")
        expected = kept.set_axis(TEXTS).loc[model.first(30).words]
        assert saved[list(kept)].to_dict("list") == expected.to_dict("list")


def test_an_encoded_table_keeps_its_blank_rows_and_its_headings(minilm, save, tmp_path):
    table = {"No.": [f"{row:04}" for row in range(80)], "message": ["", *TEXTS[1:]]} | COLUMNS
    path, out = save(made.table_csv(table), "t.csv"), tmp_path / "out.parquet"
    asked = ["erase", str(path), "--encoder=minilm", "--words=50", "--by=category", "-o", str(out)]
    assert main(asked) == 0
    saved = pd.read_parquet(out)
    assert list(saved) == ["No.", "message", "rating", "vector"]
    assert (saved["No."].tolist(), saved["rating"].tolist()) == (table["No."], table["rating"])
    cleaned = rotcore.erase(rotcore.load(path, 50, encoder="minilm"), "category")
    expected = cleaned.erasure.transform(rotcore.load(path, encoder="minilm").vectors)
    assert np.stack(saved["vector"]) == pytest.approx(np.vstack([np.zeros(16), expected]), abs=1e-5)


@pytest.mark.parametrize("kind", ["npz", "parquet"])
def test_rows_that_are_named_by_their_class_do_not_give_it_away(save, tmp_path, kind):
    files = [save(made.npy(VECTORS), "x.npy"), save("\n".join(COLUMNS["category"]), "y.txt")]
    rotcore.save(rotcore.erase(rotcore.load(files), "label"), tmp_path / f"out.{kind}")
    saved = (
        np.load(tmp_path / "out.npz")
        if kind == "npz"
        else pd.read_parquet(tmp_path / "out.parquet")
    )
    assert [len(saved[name]) for name in saved][-1] == 80
    assert "billing" not in str([list(saved[name]) for name in saved])


def test_a_list_that_is_out_of_order_stays_with_its_rows(save, tmp_path):
    order = np.random.default_rng(0).permutation(60)
    listed = {"token": [MODEL.words[row] for row in order], "id": order, "code": order + 0.5}
    files = [save(made.npy(MODEL.vectors), "m.npy"), save(made.table_csv(listed), "list.csv")]
    rotcore.save(rotcore.erase(rotcore.load(files), LISTS), tmp_path / "out.parquet")
    saved = pd.read_parquet(tmp_path / "out.parquet")
    assert (saved["token"].tolist(), saved["id"].tolist()) == (MODEL.words, list(range(60)))
    assert np.stack(saved["vector"]) == pytest.approx(without_the_gap(MODEL.vectors), abs=1e-5)
