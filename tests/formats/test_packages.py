import pickle
import struct
import tarfile

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from navec import Navec
from navec.meta import Meta
from navec.pq import PQ
from navec.vocab import Vocab

import rotcore
from rotcore.base.errors import MemberError
from tests import made

SENTENCES = [["кошка", "sat", "on", "the", "mat", "the", "é"]] * 20
MODEL = made.random_model(5, 4)
BINARY, TEXT = (write(MODEL.words, MODEL.vectors) for write in (made.binary, made.text))


@pytest.mark.parametrize(("min_n", "max_n"), [(3, 6), (1, 2), (3, 0)])
def test_fasttext_agrees_with_gensims_loader(tmp_path, save, min_n, max_n):
    path = tmp_path / "m.bin"
    save_facebook_model(
        FastText(SENTENCES, vector_size=8, bucket=500, min_n=min_n, max_n=max_n), str(path)
    )
    theirs, content = load_facebook_vectors(path), path.read_bytes()
    words_end = 92 + sum(len(word.encode()) + 10 for word in theirs.index_to_key)
    without_magic = content[8:84] + content[92:words_end] + content[words_end + 1 :]
    with tarfile.open(tmp_path / "m.tar", "w") as tar:
        tar.add(path, "m.bin")
    for source in (path, save(without_magic), save(made.zipped({"m": content}), "z"), tar.name):
        model = rotcore.load(source)
        assert model.words == theirs.index_to_key
        np.testing.assert_allclose(model.vectors, theirs.vectors, atol=1e-6)
    for damaged in (content[:300], content[:40] + struct.pack("<i", 2**30) + content[44:]):
        with pytest.raises(rotcore.RotcoreError, match="fastText"):
            rotcore.load(save(damaged))


def test_navec_is_ranked_by_its_counts(tmp_path):
    random = np.random.default_rng(0)
    codes = PQ(5, 4, 2, 3, random.integers(3, size=(5, 2)), random.random((2, 3, 2), np.float32))
    theirs = Navec(Meta("test"), Vocab(["a", "b", "c", "<unk>", "<pad>"], [5, 9, 5, 0, 0]), codes)
    theirs.dump(tmp_path / "m.tar")
    model = rotcore.load(tmp_path / "m.tar")
    assert model.words == ["b", "a", "c"]
    assert np.array_equal(model.vectors, [theirs[word] for word in "bac"])


def test_a_pickle_is_opened_only_when_trusted(tmp_path):
    theirs = Word2Vec(SENTENCES, vector_size=8)
    theirs.save(str(tmp_path / "m.model"), sep_limit=1)
    with pytest.raises(rotcore.RotcoreError, match="save_word2vec_format"):
        rotcore.load(tmp_path / "m.model")
    for source in (tmp_path / "m.model", tmp_path):
        model = rotcore.load(source, trust_pickle=True)
        assert model.words == theirs.wv.index_to_key
        assert np.array_equal(model.vectors, theirs.wv.vectors)


def test_no_pickle_runs_from_an_archive_or_an_array(tmp_path, save):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    array = made.npy(np.array([Trap()]), allow_pickle=True)
    for members in (
        {"m": pickle.dumps(Trap())},
        {"words.npy": array, "v.npy": made.npy(np.ones((1, 2)))},
    ):
        with pytest.raises(rotcore.RotcoreError, match="pickle"):
            rotcore.load(save(made.zipped(members)), trust_pickle=True)
    assert not (tmp_path / "ran").exists()


def test_an_nlpl_archive_needs_no_question(save):
    members = {"meta.json": "{}", "model.txt": TEXT, "model.bin": BINARY, "README": "w3\nw1"}
    assert rotcore.load(save(made.zipped(members))).words == MODEL.words


def test_several_models_need_a_choice(save):
    members = {"a.txt": "a 0.5 1\n", "b.txt": "b 0.5 1 2\n"}
    for name, content in members.items():
        folder = save(content, f"folder/{name}").parent
    for source in (save(made.zipped(members)), folder):
        with pytest.raises(MemberError) as caught:
            rotcore.load(source)
        assert caught.value.members == ["a.txt", "b.txt"]
        assert rotcore.load(source, member="b.txt").words == ["b"]


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_a_transformers_folder(save, dtype):
    table = np.arange(1, 33, dtype=np.float32).reshape(8, 4)
    stored = {"F32": table, "F16": table.astype("<f2"), "BF16": table.view("<u2")[:, 1::2].copy()}
    pieces = ["<|end|>", "Ġthe", "ing", "Ċ", "Ð´Ð°", "[unused1]", "Ð"]
    save(made.safetensors({"h.0.weight": ("F32", table)}), "m/model-1.safetensors")
    save(
        made.safetensors({"x": ("F32", table), "transformer.wte.weight": (dtype, stored[dtype])}),
        "m/model-2.safetensors",
    )
    model = rotcore.load(
        save(made.tokenizer(pieces, ["<|end|>"], byte_level=True), "m/tokenizer.json").parent
    )
    assert model.words == ["▁the", "ing", "\\n", "да", "\\xd0"]
    assert np.array_equal(model.vectors, table[[1, 2, 3, 4, 6]])
    assert "order of their ids" in model.notes[0]


def test_a_transformers_table_is_read_whole_as_far_as_the_limit(save, monkeypatch):
    table = save(made.safetensors({"shared.weight": ("F32", np.ones((12_000, 2), np.float32))}))
    files = [table, save(made.tokenizer([f"t{i}" for i in range(12_000)]), "t")]
    assert len(rotcore.load(files)) == 12_000
    monkeypatch.setenv("ROTCORE_MAX_VALUES", "22000")
    assert rotcore.load(files).notes[0] == "Loaded the first 11,000 of 12,000 words."


@pytest.mark.parametrize(
    "name", ["embeddings", "embedding.weight", "text_model.embeddings.token_embedding.weight"]
)
def test_static_and_clip_tables_without_their_byte_tokens(save, name):
    table = np.arange(1, 13, dtype=np.float32).reshape(4, 3)
    tensors = {
        "text_model.embeddings.position_embedding.weight": ("F32", -table),
        name: ("F32", table),
    }
    tokens = made.tokenizer(["<0x00>", "the", "<0xFF>", "<b>"])
    model = rotcore.load([save(made.safetensors(tensors)), save(tokens, "t")])
    assert (model.words, model.vectors.tolist()) == (["the", "<b>"], table[[1, 3]].tolist())


def test_model2vec_shares_and_weighs_its_vectors(save):
    shared, mapping = np.array([[1, 2], [3, 4]], np.float32), np.array([1, 0, 1, 1])
    weights = np.array([1, 2, 0.5, 3])
    tensors = {
        "embeddings": ("F32", shared),
        "mapping": ("I64", mapping),
        "weights": ("F64", weights),
    }
    model = rotcore.load([save(made.safetensors(tensors)), save(made.tokenizer(list("abcd")), "t")])
    assert model.vectors.tolist() == [[3, 4], [2, 4], [1.5, 2], [9, 12]]
