import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
from nbclient import NotebookClient

import rotcore
from rotcore import launch, plots, serving, sources
from rotcore.store.modes import OWNER
from tests import made
from tests.screens import ROOT, markup, screen

MODEL = made.random_model(300, 8, names=made.AWKWARD)
TEXTS, VECTORS, COLUMNS = made.tickets()
TICKETS = rotcore.Embedding(TEXTS, VECTORS, columns=COLUMNS)
LISTS = {"<script>alert(2)</script>": made.AWKWARD[:6], "y": made.AWKWARD[6:]}


def test_the_example_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    pages = "".join(each.get("text/html", "") for each in shown)
    for expected in ("baseball", "of the contrast", "% remains", "Both know", "Open this model"):
        assert expected in pages
    assert any("application/vnd.plotly.v1+json" in each for each in shown)


def results():
    rotation, topics = rotcore.rotate(MODEL, "varimax", 6), rotcore.rotate(TICKETS, "varimax", 8)
    cleaned = rotcore.erase(MODEL, LISTS)
    yield from (MODEL, TICKETS, rotation, topics, rotation.component(1, 100), topics.component(1))
    yield from (rotcore.explain(topics, name) for name in COLUMNS)
    yield from (rotcore.explain(rotation, LISTS), cleaned, cleaned.erasure.report)
    yield from (rotcore.look_up(rotation, made.AWKWARD[4]), rotcore.place(rotation, LISTS, 1, 2))
    yield from (rotcore.compare(MODEL, cleaned), rotcore.erase(TICKETS, "category"))


def test_every_result_displays_and_keeps_words_as_text():
    for result in results():
        style, _, body = result._repr_html_().partition("</style>")
        assert style.startswith("<style>.rotcore {")
        assert "<bdi>" in body or "<h1>" in body or "<img" in body
        assert "<script" not in body
        assert "href=" not in body


def test_a_component_displays_as_in_the_app(store, english_ica):
    app = markup(screen("component", method="ica", k=12))
    shown = english_ica.component(12)._repr_html_()
    poles = shown[shown.index('<div class="poles">') : shown.rindex("</section>")]
    assert poles in re.sub(r' href="[^"]*"', "", app)


def test_the_figures_hold_the_results():
    rotation, pair = rotcore.rotate(MODEL), rotcore.compare(MODEL, MODEL, "varimax", None)
    for figure, values in (
        (plots.singular_values(rotation), np.linalg.svd(made.unit(MODEL))[1]),
        (plots.interpretability(rotation, normalized=False), rotation.singular_values**4),
        (plots.coherence(rotation), rotation.coherence),
        (plots.overlap(pair), [100] * 8),
        (plots.shift(pair), [0] * 8),
    ):
        assert list(figure.data[-1].y) == pytest.approx(values, rel=1e-4)
    topics = rotcore.rotate(TICKETS, "varimax", 8)
    kinds = [plots.column(rotcore.explain(topics, name)).data[0].type for name in COLUMNS]
    assert kinds == ["heatmap", "scatter"]
    with pytest.raises(rotcore.RotcoreError, match=r"rotcore\.rotate"):
        plots.coherence(MODEL)


def test_to_gensim_and_back():
    theirs = MODEL.to_gensim()
    unit = made.unit(MODEL)
    assert theirs.similarity("</s>", "w20") == pytest.approx(unit[0] @ unit[20], abs=1e-6)
    back = rotcore.Embedding.from_gensim(theirs)
    theirs.vectors[0] = 0
    assert back.fingerprint == MODEL.fingerprint


@pytest.mark.parametrize(
    "model",
    [
        MODEL,
        TICKETS,
        rotcore.Embedding(MODEL.words, MODEL.vectors, columns={"score": np.linspace(0, 1, 300)}),
    ],
)
def test_to_a_dataframe_and_back(model):
    assert rotcore.Embedding.from_dataframe(model.to_dataframe()).fingerprint == model.fingerprint


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(MODEL.vectors, MODEL.words),
        pd.DataFrame(MODEL.vectors).assign(word=MODEL.words),
        pd.DataFrame(
            {"word": MODEL.words, "vector": list(MODEL.vectors)}, np.arange(300)[::-1] * 2
        ),
    ],
)
def test_dataframes_as_people_have_them(frame):
    model = rotcore.Embedding.from_dataframe(frame)
    assert (model.words, model.vectors.tolist()) == (MODEL.words, MODEL.vectors.tolist())


@pytest.mark.parametrize("wrong", [None, pd.DataFrame(), pd.DataFrame({"a": [1, "x"]})])
def test_what_is_no_model_is_refused(wrong):
    for convert in (rotcore.Embedding.from_dataframe, rotcore.Embedding.from_gensim):
        with pytest.raises(rotcore.RotcoreError):
            convert(wrong)


def test_one_server_opens_each_model_as_it_is(store):
    phrases = rotcore.Embedding(TEXTS, VECTORS, texts=False)
    apps = [
        rotcore.serve(each, browser=False) for each in (TICKETS, phrases, rotcore.rotate(MODEL))
    ]
    try:
        assert len({app.process for app in apps}) == 1
        for app, model in zip(apps, (TICKETS, phrases, MODEL), strict=True):
            name = dict(parse_qsl(urlsplit(app.url).query))["model"]
            assert (
                sources.by_id(store, name, OWNER).open(None).run().fingerprint == model.fingerprint
            )
    finally:
        apps[0].stop()


def test_a_served_model_keeps_its_encoder_and_its_erasures(store, minilm, save):
    table = made.table_csv(made.tickets_table(with_vectors=False) | {"version": ["1.10"] * 400})
    cleaned = rotcore.erase(rotcore.load(save(table), encoder="minilm"), "category")
    source = sources.by_id(store, serving.stored(store, cleaned, "Cleaned"), OWNER)
    new = "my parcel is late again"
    expected = rotcore.look_up(rotcore.rotate(cleaned), new).vector
    for words in (None, 100):
        served = source.open(words).run()
        assert (served.encoder, served.remarks) == ("minilm", cleaned.remarks)
        assert rotcore.look_up(rotcore.rotate(served), new).vector == pytest.approx(expected)
        assert np.array_equal(served.first_lengths, cleaned.first(words).first_lengths)
    assert source.original().table().cells["version"][0].as_py() == "1.10"


def test_a_file_cannot_name_an_encoder_to_be_downloaded(store):
    model = rotcore.Embedding(TEXTS, VECTORS, encoder="hf:some/stranger")
    source = sources.by_id(store, serving.stored(store, model, "Theirs"), OWNER)
    assert source.open(None).run().encoder is None


def test_the_server_waits_on_no_pipe_and_ends_with_its_program(home):
    program = (
        "import rotcore; print(rotcore.serve(rotcore.Embedding('ab', [[1, 0], [0, 1]]), "
        "browser=False).url, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        port = urlsplit(parent.stdout.readline().decode()).port
        [server] = psutil.Process(parent.pid).children()
        assert launch.is_listening(port)
        # On Windows, a thread that is blocked on piped input makes importing SciPy hang.
        its_input = Path(f"/proc/{server.pid}/fd/0").readlink()
        parent.kill()
    assert its_input == Path(os.devnull)
    deadline = time.monotonic() + 20
    while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not list(home.glob("own/serving-*"))


def test_an_index_of_numbers_is_not_lost():
    ids, convert = range(1000, 1300), rotcore.Embedding.from_dataframe
    bare = convert(pd.DataFrame(MODEL.vectors, ids))
    assert (bare.words, bare.dimensions) == (list(map(str, ids)), 8)
    named = convert(pd.DataFrame(MODEL.vectors, ids).assign(word=MODEL.words))
    assert (named.words, named.dimensions) == (MODEL.words, 8)
    assert named.columns["index"].tolist() == list(ids)


def test_columns_of_pandass_own_types():
    frame = pd.DataFrame({"text": TEXTS, "vector": list(VECTORS[:, None])}).assign(
        month=pd.period_range("2020", periods=400, freq="M"),
        band=pd.cut(np.arange(400), [-1, 99, 400]),
        mixed=[1, "a"] * 200,
    )
    model = rotcore.Embedding.from_dataframe(frame)
    assert np.array_equal(model.vectors, VECTORS)
    second = [column[1] for column in model.columns.values()]
    assert second == [np.datetime64("2020-02-01"), "-1 to 99", "a"]
    with pytest.raises(rotcore.RotcoreError, match=r"rotcore\.load"):
        rotcore.Embedding.from_dataframe(frame[["text"]])
