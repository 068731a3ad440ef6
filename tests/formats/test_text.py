import bz2
import gzip
import lzma

import numpy as np
import pytest
from gensim.models import KeyedVectors

import rotcore
from rotcore.base.errors import LimitError
from tests import made

WORDS = ["the", "дом", "café", "of", "and"]
VECTORS = np.array(
    [[0.5, -1.25, 3], [-1.2e-05, 2, 0.25], [1, 1, 1], [7, 0, 0.125], [0.1, 0.2, 0.3]], np.float32
)
CLEAN = made.text(WORDS, VECTORS)
GLOVE = made.text(WORDS, VECTORS, header=False)


def assert_clean(model, words=WORDS):
    assert model.words == words
    assert np.array_equal(model.vectors, VECTORS[: len(words)])


@pytest.mark.parametrize("binary", [False, True])
def test_as_gensim_reads_it(english, tmp_path, binary):
    theirs = KeyedVectors(300)
    theirs.add_vectors(english.words[:1500], english.vectors[:1500])
    theirs.save_word2vec_format(tmp_path / "m", binary=binary)
    model = rotcore.load(tmp_path / "m")
    assert (model.words, model.notes) == (theirs.index_to_key, [])
    assert np.array_equal(model.vectors, theirs.vectors)
    cut = rotcore.load(tmp_path / "m", words=1200)
    assert (cut.words, cut.notes) == (
        model.words[:1200],
        ["Loaded the first 1,200 of 1,500 words."],
    )


SAVED = {
    "as it is": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "runs of spaces": lambda text: text.replace(" ", "  ").encode(),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: made.zipped(
        {"m.vec": text, "__MACOSX/._m.vec": text, "README": "A model."}
    ),
}


@pytest.mark.parametrize("text", [CLEAN, GLOVE], ids=["word2vec", "GloVe"])
@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(save, text, way):
    model = rotcore.load(save(SAVED[way](text), "misleading.csv"))
    assert_clean(model)
    assert model.notes == []


TOKENS = [
    '"',
    "#",
    ",",
    ";",
    "null",
    "NaN",
    "1990",
    "007",
    "0.5",
    "</s>",
    "a\xa0b",
    "\x85",
    "a\u2028",
    ". . .",
    "route 66",
    '"x"',
    "word",
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize("row", [0, 2])
def test_odd_tokens(save, token, header, separator, row):
    words = [*WORDS[:row], token, *WORDS[row + 1 :]]
    assert_clean(rotcore.load(save(made.text(words, VECTORS, header, separator))), words)


def test_code_pages_are_judged_by_the_words(save, russian):
    words = russian.words[:300]
    model = rotcore.load(save(made.text(words, russian.vectors[:300, :20]).encode("cp1251")))
    assert model.words == words
    assert "1251" in model.notes[0]
    assert rotcore.load(save("é 1 2\n".encode("cp437")), encoding="cp437").words == ["é"]


@pytest.mark.parametrize(
    "write", [made.binary, lambda words, vectors: b"".join(word + b" 0.5 1\n" for word in words)]
)
def test_a_broken_token_stays_visible(save, write):
    words = ["дом".encode(), "кот".encode(), "да".encode()[:3], "лес".encode()]
    model = rotcore.load(save(write(words, VECTORS[:4])))
    assert model.words == ["дом", "кот", "д\\xd0", "лес"]
    assert "Broken UTF-8 in 1 word" in model.notes[0]


@pytest.mark.parametrize(
    ("content", "kept", "note"),
    [
        (CLEAN.replace("5 3", "1888423 3", 1), 5, "promises 1,888,423 rows, but the file has 5"),
        (CLEAN[:-8], 4, "cut short (line 6)"),
        (GLOVE[:-8], 4, "cut short (line 5)"),
        (made.binary(WORDS, VECTORS)[:-5], 4, "cut short (row 5)"),
        (CLEAN.replace("5 3", "9 3", 1) + "cut 0.125 0.125 0.1", 5, "cut short (line 7)"),
        (
            GLOVE + "the 9 9 9\n",
            5,
            "1 row with a repeated word, keeping its first vector (first at line 6",
        ),
        (
            GLOVE + "a 0 0 0\nb nan 1 1\nc 1e99 0 0\n",
            5,
            "3 rows whose vector is all zero or not finite (first at line 6",
        ),
    ],
)
def test_flaws_get_a_note(save, content, kept, note):
    model = rotcore.load(save(content))
    assert_clean(model, WORDS[:kept])
    assert note in " ".join(model.notes)


def test_a_gzip_that_breaks_off_keeps_its_whole_rows(save, english):
    packed = gzip.compress(made.text(english.words[:500], english.vectors[:500, :30]).encode())
    model = rotcore.load(save(packed[: len(packed) // 2]))
    assert 200 < len(model) < 300
    assert np.array_equal(model.vectors, english.vectors[: len(model), :30])
    assert "ends early" in " ".join(model.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("café 1.0 ", "café "), "Line 4 has 2 numbers where the vectors have 3"),
        (CLEAN.replace("café ", "café 0.031 "), "Line 4 has 4 numbers"),
        (GLOVE.replace("the ", "the 0.031 "), "Line 1 has 4 numbers"),
        (CLEAN.replace("7.0", "seven"), "Line 5 has “seven” where a number"),
        ("", "is empty"),
        ("5 3\n", "no rows"),
        ("<!DOCTYPE html><html>404</html>", "HTML page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS pointer"),
        ("It was the best of times.\nIt was the worst of times.\n", "as a corpus"),
        ("a 9:0.02 11:0.5\nb 1:0.3 4:0.1\n", "sparse rows"),
        ("one\ntwo\nthree\n", "list of words"),
        (bytes(range(256)) * 4, "no format"),
        (b"\x1f\x8b\x08" + bytes(range(200)), "damaged"),
        (
            b"3 2\n"
            + b"".join(
                b"w%d " % i + np.random.default_rng(i).random(2).tobytes() for i in range(200)
            ),
            "float32",
        ),
    ],
    ids=range(14),
)
def test_errors_name_their_cause(save, content, message):
    with pytest.raises(rotcore.RotcoreError, match=message):
        rotcore.load(save(content))


def test_reading_stops_after_the_words_asked_for(save):
    model = rotcore.load(save(GLOVE.replace("of 7.0", "of")), words=3)
    assert_clean(model, WORDS[:3])
    assert model.notes == ["Loaded the first 3 words of a longer file."]
    assert rotcore.load(save(GLOVE), words=5).notes == []


def test_line_numbers_hold_across_blocks(save):
    rows = [f"w{i} 0.123456 0.654321" for i in range(120_000)]
    rows[110_000] = "bad 0.5"
    with pytest.raises(rotcore.RotcoreError, match="Line 110,001 has 1 number"):
        rotcore.load(save("\n".join(rows)), words=None)


class TestOrder:
    @pytest.fixture
    def path(self, save, english):
        rows = np.argsort(english.words[:400])
        return save(made.text([english.words[row] for row in rows], english.vectors[rows, :4]))

    def test_an_alphabetical_file_is_not_cut(self, path):
        with pytest.raises(rotcore.RotcoreError, match=r"alphabetical.*frequency list"):
            rotcore.load(path, words=10)
        assert not rotcore.load(path).by_frequency

    @pytest.mark.parametrize(
        "line", ["{word}", "{word} {count}", "{word},{count}", "  {count} {word}", "{rank}\t{word}"]
    )
    def test_a_frequency_list_ranks_it(self, path, save, english, line):
        lines = [
            line.format(word=word, count=9000 - 2 * i, rank=i + 1)
            for i, word in enumerate(english.words[:300])
        ]
        listing = save("\n".join(reversed(lines) if "count" in line else lines), "list")
        model = rotcore.load(path, words=50, frequencies=listing)
        assert model.words == english.words[:50]
        assert np.array_equal(model.vectors, english.vectors[:50, :4])
        assert model.notes[0] == "Loaded the first 50 of 400 words."

    def test_numbered_names_are_not_alphabetical(self, save):
        model = made.random_model(500, 3)
        assert len(rotcore.load(save(made.text(model.words, model.vectors)), words=100)) == 100


@pytest.mark.parametrize(
    "content",
    [
        b"900000000 300\na" + b" 0.5" * 300 + b"\n",
        b"1 90000\na 0.5\n",
        b"x" * 1001 + b" 0.5 1\n",
        gzip.compress(GLOVE.encode() * 20 + b"0.5 " * 3_000_000),
        gzip.compress(GLOVE.encode() * 20 + b"\n" * 3_000_000),
        gzip.compress(b"a 0.5 1\n" * 500_000),
        gzip.compress(b"PK\x03\x04") + gzip.compress(bytes(1 << 24)) * 100,
    ],
    ids=["values", "dimensions", "token", "line", "blank", "repeats", "expansion"],
)
def test_limits(save, content):
    with pytest.raises(LimitError):
        rotcore.load(save(content), words=None)


def test_whoever_runs_it_can_change_a_limit(save, monkeypatch):
    monkeypatch.setenv("ROTCORE_MAX_VALUES", "12")
    assert len(rotcore.load(save(GLOVE), words=4)) == 4
    with pytest.raises(rotcore.RotcoreError, match="at most 4 words"):
        rotcore.load(save(GLOVE))


def test_phrases_in_a_binary_file(save, english):
    words = english.words[:1500]
    words[3], words[700], words[701], words[1499] = (
        "a b",
        "los angeles",
        "of the new age",
        "нью йорк",
    )
    for end in (b"", b"\n"):
        model = rotcore.load(save(made.binary(words, english.vectors[:1500], end)))
        assert (model.words, model.notes) == (words, [])
        assert np.array_equal(model.vectors, english.vectors[:1500])


def test_sorted_numerals_are_alphabetical(save):
    words = sorted(map(str, range(1500)))
    with pytest.raises(rotcore.RotcoreError, match="alphabetical"):
        rotcore.load(save(made.text(words, np.full((1500, 2), 0.5))), words=900)
