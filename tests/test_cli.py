import json
from dataclasses import replace

import numpy as np
import pytest

import rotcore
from rotcore import launch, sources
from rotcore.cli import main
from rotcore.components.annotations import Edit, blank
from rotcore.sources.local import models_among
from rotcore.store import Store
from rotcore.store.modes import OWN, OWNER
from tests import made
from tests.screens import send

MODEL = made.random_model(50, 4, names=["\x1b[2Jx"])


@pytest.fixture
def path(save):
    return save(made.text(MODEL.words, MODEL.vectors), "m.vec")


def test_show(capsys, russian_svd):
    assert main(["show", "navec-news-10k", "-k", "7", "--json"]) == 0
    assert (
        json.loads(capsys.readouterr().out)["positive"]["clusters"]
        == russian_svd.component(7).positive.clusters
    )


def test_show_reports_the_cut_and_sends_the_terminal_only_text(capsys, path):
    assert (
        main(
            [
                "show",
                str(path),
                "--words",
                "20",
                "--method",
                "varimax",
                "--dims",
                "2",
                "--stability",
            ]
        )
        == 0
    )
    out, err = capsys.readouterr()
    assert (out.count("Component"), err) == (2, "Loaded the first 20 of 50 words.\n")
    assert "‹U+001B›[2Jx" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nothing"], "no file or model called nothing"),
        (["show", "{}", "-k", "9"], "no component 9"),
        (["show", "{}", "--reading", "colour=red"], "A reading has no “colour”"),
        (["export", "{}", "-o", "x.gif"], "must end in .svg, .pdf, .png, .html"),
        (["export", "{}", "-o", "{}"], "would lose the model itself"),
        (["nothing"], "no file or model called nothing"),
        (["retrain", "{}"], "needs at least 50,000"),
    ],
)
def test_a_users_error_is_one_line_that_names_its_cause(capsys, path, arguments, cause):
    assert main([argument.format(path) for argument in arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("rotcore: ")
    assert cause in line


def test_names_and_halves_are_served_as_models(monkeypatch, save, path):
    served = []
    monkeypatch.setattr(launch, "serve", lambda launched, *_: served.append(launched))
    matrix, labels = (
        save(made.npy(MODEL.vectors), "emb.npy"),
        save("\n".join(MODEL.words), "labels.txt"),
    )
    for arguments in (["spacy-en-10k"], [matrix, labels], [labels, matrix, path]):
        assert main(list(map(str, arguments))) == 0
    assert [(each.names, each.files) for each in served] == [
        (["spacy-en-10k"], {}),
        ([], {"emb.npy + labels.txt": [matrix, labels]}),
        ([], {"emb.npy + labels.txt": [matrix, labels], "m.vec": [path]}),
    ]


def test_a_reading_is_shown_and_can_be_changed(capsys, save):
    table = save("word,name,x,y\na,one,1.5,0\nb,two,0,1.5\n")
    assert main(["show", str(table), "-k0", "--reading", "names=name", "--top", "2"]) == 0
    out, err = capsys.readouterr()
    assert "header=1 names=2 text=none vector=3-4" in err
    assert "one" in out or "two" in out


def test_export_takes_along_the_notes_made_in_the_app(path, tmp_path):
    store, rotation = Store(OWN), rotcore.rotate(MODEL)
    key = sources.by_id(store, send(store, path.read_bytes()), OWNER).annotations_key
    store.annotations.apply(key, [Edit(key, replace(blank(rotation, 2), name="my name"))])
    for ending in ("html", "csv", "tex", "npz"):
        assert main(["export", str(path), "-o", str(tmp_path / f"out.{ending}")]) == 0
        assert ending == "npz" or "my name" in (tmp_path / f"out.{ending}").read_text()
    assert np.array_equal(np.load(tmp_path / "out.npz")["vectors"], rotation.coordinates)


def test_export_never_overwrites_the_model(path):
    before = path.read_bytes()
    assert main(["export", str(path.parent), "-o", str(path)]) == 1
    assert path.read_bytes() == before


def test_retrain_stores_both_models(corpus, capsys):
    assert (
        main(["retrain", str(corpus), "--algorithm", "word2vec", "--epochs", "1", "--no-serve"])
        == 0
    )
    b, a = Store(OWN).uploads.of(OWNER)
    assert f"compare?a={a}&b={b}" in capsys.readouterr().out


def test_a_word_list_goes_with_its_matrix_and_junk_with_nothing(save):
    model = made.random_model(20, 4)
    labels, matrix = save("\n".join(model.words), "labels"), save(made.npy(model.vectors), "e.npy")
    good, junk = save(made.text(model.words, model.vectors), "m"), save(bytes(range(32)), "junk")
    assert list(models_among([junk, labels, good, matrix]).values()) == [
        [junk],
        [good],
        [matrix, labels],
    ]


def test_find_pick_and_automatic_dimensions(capsys, save, tmp_path):
    model = made.planted_topics(["red blue green yellow pink purple orange grey"], rows=400)
    path = str(save(made.text(model.words, model.vectors)))
    assert main(["show", path, "--method", "varimax", "--dims", "all", "--find", "colour"]) == 0
    printed = capsys.readouterr().out
    assert (printed.count("Component"), printed.count("- (noise)")) == (1, 1)
    assert ": colours: " in printed
    table = tmp_path / "t.tex"
    assert main(["export", path, "--method", "ica", "--pick", "2,0", "-o", str(table)]) == 0
    assert "of 24 dimensions are kept, with" in capsys.readouterr().err
    assert [line[0] for line in table.read_text().splitlines() if line[0].isdigit()] == ["2", "0"]
