import json

import numpy as np
import pytest

import rotcore
from rotcore.cli import main
from rotcore.components.notes import write
from rotcore.formats import File
from rotcore.library import Library, notebooks, uploads
from tests import made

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
    assert "\\x1b[2Jx" in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", "nothing"],
        ["show", "{}", "-k", "9"],
        ["export", "{}", "-o", "x.pdf"],
        ["export", "{}", "-o", "{}"],
        ["nothing"],
        ["retrain", "{}"],
    ],
)
def test_a_users_error_is_one_line(capsys, path, arguments):
    assert main([argument.format(path) for argument in arguments]) == 1
    assert capsys.readouterr().err.startswith("rotcore: ")


def test_export_takes_along_the_notes_made_in_the_app(path, tmp_path):
    library, rotation = Library(shared=False), rotcore.rotate(MODEL)
    model_id = uploads.add_model(library, [File.of("sent", path.read_bytes())], uploads.OWNER, None)
    notebooks.save(library, model_id, write([], rotation, 2, name="my name", text=""))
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
    a, b = (upload.id for upload, _ in Library(shared=False).store.uploads(uploads.OWNER))
    assert f"compare?a={a}&b={b}" in capsys.readouterr().out
