import contextlib
import csv
import gzip
import io

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from hypothesis import given, settings
from hypothesis import strategies as st

import rotcore
from rotcore.formats import File
from rotcore.present.files.annotation_csv import annotations_csv, read_annotations
from tests import made

characters = st.characters(codec="utf-8", min_codepoint=0x21, exclude_characters="\ufeff")
tokens = st.text(characters, min_size=1, max_size=8) | st.sampled_from(made.AWKWARD)
vocabularies = st.lists(tokens, min_size=1, max_size=12, unique=True)


def as_csv(words, vectors):
    out = io.StringIO()
    header = ["word", *(f"d{i}" for i in range(vectors.shape[1]))]
    csv.writer(out).writerows(
        [header, *([word, *row] for word, row in zip(words, vectors, strict=True))]
    )
    return out.getvalue()


def as_parquet(words, vectors):
    return made.parquet({"word": words, "vector": list(vectors)})


def as_transformer(words, vectors):
    table = made.safetensors({"wte.weight": ("F32", vectors)})
    return made.zipped({"table": table, "tokens": made.tokenizer(words)})


WRITERS = {
    "text": made.text,
    "GloVe": lambda words, vectors: made.text(words, vectors, header=False),
    "binary": made.binary,
    "gensim's binary": lambda words, vectors: made.binary(words, vectors, end=b""),
    "CSV": as_csv,
    "Parquet": as_parquet,
    "npz": lambda words, vectors: made.zipped(
        {"w.npy": made.npy(np.array(words)), "v.npy": made.npy(vectors)}
    ),
    "Projector": lambda words, vectors: made.zipped(
        {
            "metadata": "\n".join(words),
            "vectors": "".join("\t".join(map(str, row)) + "\n" for row in vectors),
        }
    ),
    "safetensors": as_transformer,
}


@pytest.mark.parametrize("name", WRITERS)
@given(vocabularies, st.integers(2, 6), st.integers(0, 100))
def test_what_is_written_is_read_back(save, name, words, dimensions, seed):
    if name == "safetensors":
        words = list(dict.fromkeys(word.replace("\x7f", "?") for word in words))
    vectors = np.random.default_rng(seed).normal(size=(len(words), dimensions)).astype(np.float32)
    model = rotcore.load(save(WRITERS[name](words, vectors)))
    assert model.words == words
    assert np.array_equal(model.vectors, vectors)


@pytest.mark.parametrize("count", [1, 40])
def test_words_above_numerals_are_no_header(save, count):
    words = [*(f"w{i}" for i in range(count)), *map(str, range(1900, 2000))]
    vectors = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    assert rotcore.load(save(WRITERS["Projector"](words, vectors))).words == words


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    model, path = made.random_model(6, 3, names=["дом"]), tmp_path_factory.mktemp("seeds") / "m"
    save_facebook_model(FastText([["ab", "cd"]] * 9, vector_size=2, bucket=5), str(path))
    files = [write(model.words, model.vectors) for write in WRITERS.values()]
    files += [
        path.read_bytes(),
        made.npy(model.vectors),
        made.safetensors({"wte.weight": ("F32", model.vectors)}),
    ]
    files += [
        ",x,y\na,1,2\nb,3,4\n",
        "r;c;n\na;x;1,5\nb;y;2\n",
        annotations_csv([]) + b"svd,1,a,b,c\n",
    ]
    files = [each.encode() if isinstance(each, str) else each for each in files]
    return [*files, gzip.compress(files[0]), files[0].decode().encode("utf-16")]


splices = st.binary(max_size=4) | st.sampled_from(
    [b"\n", b" ", b"\t", b",", b";", b'"', b"\r", b"-1", b"9" * 12, b"\xff" * 4, b"\0"]
)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8) | st.just(9999), splices), max_size=4)


@settings(max_examples=800)
@given(st.integers(0, 100), edits)
def test_any_bytes_give_a_result_or_a_message(save, seeds, choice, changes):
    content = seeds[choice % len(seeds)]
    for share, removed, inserted in changes:
        place = int(share * len(content))
        content = content[:place] + inserted + content[place + removed :]
    path = save(content)
    with contextlib.suppress(rotcore.RotcoreError):
        model = rotcore.load(path)
        assert np.isfinite(model.vectors).all()
        assert len({word.encode() for word in model.words}) == len(model.vectors)
    for read in (rotcore.load_counts, rotcore.count_bigrams):
        with contextlib.suppress(rotcore.RotcoreError):
            assert read(path).matrix.data.min() > 0
    with contextlib.suppress(rotcore.RotcoreError):
        assert all(note.words for note in read_annotations(File.of("notes", content)))
