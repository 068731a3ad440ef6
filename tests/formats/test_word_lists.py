import numpy as np
import pandas as pd
import pytest

import rotcore
from tests import made


@pytest.fixture(scope="module")
def frame(english):
    """Sorted by word, with each word's row and count."""
    table = pd.DataFrame({"word": english.words[:300], "id": range(300)})
    return table.assign(count=300_000 // (table["id"] + 1), rank=2 * table["id"] + 1).sort_values(
        "word"
    )


RANKINGS = {
    "ranks": lambda frame: frame[["word", "rank"]].to_csv(index=False),
    "bare ranks": lambda frame: frame[["rank", "word"]].to_csv(index=False, header=False, sep="\t"),
    "thousands": lambda frame: frame.assign(count=frame["count"].map("{:,}".format)).to_csv(),
    "logs": lambda frame: (
        frame[["word"]].assign(p=np.log(frame["count"] / 1e7)).to_csv(index=False)
    ),
    "a gap": lambda frame: frame[["word", "count"]].to_csv(index=False) + "zzz,\n",
    "spaces": lambda frame: frame[["word", "count"]].to_csv(index=False, sep=" "),
    "three columns": lambda frame: frame[["rank", "count", "word"]].to_csv(
        index=False, header=False, sep=" "
    ),
    "two counts": lambda frame: frame[["word", "count", "count"]].to_csv(
        index=False, header=False, sep="\t"
    ),
}


@pytest.fixture
def alphabetical(frame, save, english):
    return save(made.text(frame["word"], english.vectors[frame["id"], :4]))


@pytest.mark.parametrize("name", RANKINGS)
def test_rankings(frame, save, english, alphabetical, name):
    model = rotcore.load(alphabetical, words=40, frequencies=save(RANKINGS[name](frame), "list"))
    assert model.words == english.words[:40]


def test_nothing_alphabetical_passes_for_frequent(frame, save, alphabetical):
    assert rotcore.load(alphabetical, words=40, frequencies=save("of\nthe", "list")).words == [
        "of",
        "the",
    ]
    with pytest.raises(rotcore.RotcoreError, match="itself in alphabetical order"):
        rotcore.load(alphabetical, words=40, frequencies=save("\n".join(frame["word"]), "list"))


NAMES = {
    "ids": lambda frame: frame[["word", "id"]].to_csv(index=False),
    "bare ids": lambda frame: frame[["word", "id"]].to_csv(index=False, header=False, sep=" "),
    "a series": lambda frame: frame.sort_values("id")["word"].rename(0).to_csv(index=False),
    "classes": lambda frame: (
        frame.sort_values("id")
        .assign(label=1)[["label", "word"]]
        .rename(columns={"word": "w"})
        .to_csv(index=False, sep="\t")
    ),
}


@pytest.mark.parametrize("name", NAMES)
def test_names_of_rows(frame, save, english, name):
    for matrix in (
        made.npy(english.vectors[:300]),
        pd.DataFrame(english.vectors[:300, :9]).to_csv(),
    ):
        model = rotcore.load([save(matrix), save(NAMES[name](frame), "list")])
        assert model.words == english.words[:300]
        assert np.array_equal(model.vectors[:, :9], english.vectors[:300, :9])


def test_a_header_never_names_a_row(save):
    with pytest.raises(rotcore.RotcoreError, match="lists 2 words"):
        rotcore.load([save(made.npy(np.eye(3))), save("word\tcount\na\t9\nb\t5\n", "list")])


def test_blank_and_quoted_words(save):
    model = rotcore.load([save(made.npy(np.eye(3))), save('\n","\nb\n', "list")])
    assert (model.words, model.vectors.tolist()) == ([",", "b"], [[0, 1, 0], [0, 0, 1]])
