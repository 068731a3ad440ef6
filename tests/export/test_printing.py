"""Figures as SVG, PDF and PNG files."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import rotcore
from rotcore.cli import main
from rotcore.present.figures import charts, fonts, labels, paper, screen
from rotcore.present.figures.kinds import LabelledPoints, Picture, Scale
from rotcore.present.figures.printing import FORMATS, printed
from rotcore.present.html import notebook
from tests import made

WORDS = ["$x^$", "_hidden", "<b>&", "ёжик"]
CURVES = charts.curves("$\\title$", {word: [1, 20, 300] for word in WORDS}, log=True)
SHARES = charts.heat_map("Shares", np.full((4, 4), 0.25), WORDS, WORDS, chosen=(1, 2))
MODEL = made.random_model(40, 4, names=WORDS)
SIGNATURES = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}
IN_NO_FONT = "\U00016b00"  # Pahawh Hmong


def texts(figure):
    svg = ElementTree.fromstring(printed(Picture([figure]), "svg"))
    return [each.text for each in svg.findall(".//{*}text")]


def test_words_stay_text():
    assert {*WORDS, "$\\title$", "100"} <= set(texts(CURVES))
    assert all(texts(SHARES).count(word) == 2 for word in WORDS)
    assert "$" not in screen.drawn(CURVES).data[0].name


def test_a_printed_heat_map_cuts_only_very_long_names():
    names = ["balance_not_updated_after_cheque_or_cash_deposit", "very " * 100]
    figure = charts.heat_map("Shares", np.full((2, 2), 0.5), names, names)
    written = texts(figure)
    assert written.count(names[0]) == 2
    assert sum(each.endswith("…") for each in written) == 2
    assert screen.drawn(figure).layout.yaxis.ticktext[0].endswith("…")


def test_the_ends_of_a_printed_scale_are_wrapped():
    low = "away from baseball: inning, homer, pitcher"
    scale = Scale("Title", (low, "very " * 100), np.array([-1.0, 1]))
    written = texts(LabelledPoints("", ["a", "b"], ["", ""], scale, scale))
    assert all(" ".join(written).count(word) == 2 for word in low.split())
    assert sum(each.endswith("… →") for each in written) == 2


def test_crowded_labels_stay_near_their_points_and_apart():
    words = [f"word{number}" for number in range(300)]
    values = np.random.default_rng(0).standard_normal((2, len(words)))
    figure = LabelledPoints("", words, [""] * 300, *(Scale("", ("", ""), v) for v in values))
    found = labels.arranged(figure, width=50, type_size=1)
    ems = np.array([50, found.height]) / np.ptp([found.x_range, found.y_range], axis=1)
    places = np.array([(label.x, label.y) for label in found.labels]) * ems
    assert np.median(np.linalg.norm(places - values.T * ems, axis=1)) < 3
    spans = []
    for label, (x, y) in zip(found.labels, places, strict=True):
        width = fonts.width_of(label.text, 1)
        left = x - width * {"left": 0, "center": 0.5, "right": 1}[label.anchor]
        spans.append((left, left + width, y))
    gaps = [b[0] - a[1] for a, b in combinations(sorted(spans), 2) if abs(a[2] - b[2]) < 1]
    assert min(gaps) > 0.6


def test_a_pdf_embeds_truetype():
    pdf = printed(Picture([CURVES]), "pdf")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_files_depend_on_neither_time_nor_threads_nor_the_users_settings(monkeypatch):
    def make(ending):
        return printed(Picture([SHARES], "A caption."), ending)

    first = list(map(make, FORMATS))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    with matplotlib.rc_context({"text.usetex": True, "savefig.facecolor": "red"}):
        settings = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(make, FORMATS, timeout=60)) == first
        assert matplotlib.rcParams["svg.fonttype"] == settings["svg.fonttype"]


@pytest.mark.filterwarnings("error")
def test_a_picture_explains_its_boxes(monkeypatch):
    captions, add = [], paper._add_caption
    monkeypatch.setattr(paper.fonts, "_fallback", lambda _: None)
    monkeypatch.setattr(paper, "_add_caption", lambda *all: captions.append(all[1]) or add(*all))
    for ending in ("svg", "png"):
        printed(Picture([replace(SHARES, rows=["東", *WORDS[1:]])]), ending)
    printed(Picture([SHARES]), "png")
    assert ["U+6771" in caption for caption in captions] == [False, True, False]


def test_a_method_with_any_title_has_its_own_colour():
    figure = charts.curves("t", {name: [1] for name in ("Source", "SVD", "One", "Another")})
    assert len({curve.colour for curve in figure.curves}) == 4


@pytest.mark.parametrize("ending", ["pdf", "png"])
def test_saving_and_the_command(tmp_path, save, ending):
    path = tmp_path / f"x.{ending}"
    rotcore.save(rotcore.place(rotcore.rotate(MODEL), WORDS, 1, 2), path)
    assert path.read_bytes().startswith(SIGNATURES[ending])
    path.unlink()
    model = save(made.text(MODEL.words, MODEL.vectors))
    assert main(["export", str(model), "-k", "1", "-o", str(path)]) == 0
    assert path.read_bytes().startswith(SIGNATURES[ending])


def test_a_notebook_gets_placed_words_as_a_plot():
    placed = rotcore.place(rotcore.rotate(MODEL), [*WORDS, "nope"], 1, 2)
    [figure] = notebook.plot(placed).values()
    assert figure["data"][-1]["text"][-1] == "ёжик"
    assert "nope" in figure["layout"]["annotations"][-1]["text"]
    assert notebook.plot(MODEL) == {}


def install_font(folder):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((1000, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "sign"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(IN_NO_FONT): "sign"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "A Sans", "styleName": "Regular", "psName": "ASans"})
    font.setupOS2()
    font.setupPost()
    folder.mkdir(parents=True)
    font.save(folder / "a.ttf")


@pytest.mark.skipif(sys.platform != "linux", reason="the folders are Linux's")
def test_a_fresh_process_with_a_font_of_its_own_and_no_home_to_write_to(tmp_path):
    install_font(tmp_path / "data" / "fonts")
    (home := tmp_path / "home").write_text("")  # as a file, it stops the superuser too
    code = f"""
import sys, rotcore.plots, rotcore.ui.controls, rotcore.present.files.saving
from rotcore.present.figures import charts, kinds, printing
assert "matplotlib" not in sys.modules
pdf = printing.printed(kinds.Picture([charts.curves({IN_NO_FONT!a}, {{"a": [1]}})]), "pdf")
assert b"+ASans" in pdf and b"LastResort" not in pdf
assert "matplotlib.pyplot" not in sys.modules
"""
    kept = {name: value for name, value in os.environ.items() if name[:3] not in ("MPL", "XDG")}
    (temporary := tmp_path / "temporary").mkdir()
    places = {"HOME": home, "XDG_DATA_HOME": tmp_path / "data", "TMPDIR": temporary}
    environment = kept | {name: str(path) for name, path in places.items()}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True, timeout=120)
    assert not list(temporary.iterdir())
