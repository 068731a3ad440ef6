import csv
import io
import re
import shutil
import subprocess
import tracemalloc
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from rotcore.components.annotations import Annotation
from rotcore.formats import File, npy
from rotcore.present.figures.columns import Headed, balanced
from rotcore.present.figures.pictures import picture
from rotcore.present.files import EXPORTS, listings, spreadsheet
from rotcore.present.files.annotation_csv import annotations_csv, read_annotations
from rotcore.present.report import Report
from rotcore.sources.source import About
from tests import extension
from tests.made import AWKWARD, random_model
from tests.screens import exported

WORDS = [
    *AWKWARD,
    "ёжик",
    "a b",
    "a_b",
    "\\input{x}",
    "[y]",
    "--",
    "中文",
    "^^J",
    "~#",
    "é\x01",
    "ђї«»ŉµșțҐґҒғҖҗҘҙҚқҠҡҢңҪҫҮүҰұҲҳҶҷҺһӘәӨө",
]


@pytest.fixture(scope="module")
def report():
    rotation = rotcore.rotate(random_model(len(WORDS), 3, names=WORDS))
    note = Annotation("svd", 1, ["x"], "@name & <i>", "two\n\nlines, 100%")
    return Report(About("m", "</title>my_model"), rotation, 30, 0.6, {1: note})


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_csv(report, decimal_comma):
    out = io.BytesIO()
    spreadsheet.write_csv(out, listings.poles(report), decimal_comma)
    content = out.getvalue()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(
        csv.DictReader(
            io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=",;"[decimal_comma]
        )
    )
    assert {row["word"].removeprefix("'") for row in rows} == set(WORDS)
    assert {"'=1+2", "007", "ёжик"} <= {row["word"] for row in rows}
    chosen = [row for row in rows if (row["component"], row["pole"]) == ("1", "negative")]
    values = [float(row["value"].replace(",", ".")) for row in chosen]
    np.testing.assert_allclose(values, report.rotation.component(1, 30).negative.values, rtol=1e-6)
    assert (chosen[0]["name"], chosen[0]["note"]) == ("'@name & <i>", "two\n\nlines, 100%")


@given(st.text("=+-@ \t\r1a(.'"))
def test_no_cell_is_a_formula(text):
    cell = spreadsheet.guard(text).lstrip()
    is_number = not cell[1:].strip("1. \t\r")
    assert not cell.startswith(("=", "@")) or len(cell) == 1
    assert not cell.startswith(("+", "-")) or is_number


texts = st.text(st.characters(codec="utf-8", min_codepoint=0x20) | st.just("\n")).map(str.strip)
words = st.lists(st.sampled_from([*WORDS, " the", "'s"]), min_size=1, max_size=5)


@given(
    st.lists(
        st.builds(Annotation, st.just("ica"), st.just(3), words, texts, texts),
        min_size=1,
        max_size=4,
    )
)
def test_notes_come_back_as_they_went(notes):
    assert read_annotations(File.of("notes.csv", annotations_csv(notes))) == notes


def test_notes_as_russian_excel_saves_them():
    text = (
        "Мои заметки\r\nmethod;component;name;note;word_1\r\n;;;;\r\n"
        "ica;4;фамилии;родительный падеж, мужской род;иванова\r\n"
    )
    assert read_annotations(File.of("n", text.encode("cp1251"))) == [
        Annotation("ica", 4, ["иванова"], "фамилии", "родительный падеж, мужской род")
    ]


def test_html(report):
    class Reader(HTMLParser):
        def handle_starttag(self, name, attributes):
            tags.append((name, dict(attributes)))

        def handle_data(self, data):
            texts.add(data)

    tags, texts = [], set()
    page = exported("html", report).decode()
    Reader().feed(page)
    assert {*WORDS, "@name & <i>", "é‹U+0001›"} - {"é\x01"} <= texts
    assert [each["id"] for name, each in tags if name == "article"] == list("012")
    assert not [name for name, attributes in tags if "src" in attributes or name == "link"]
    markup = [each for each in (*WORDS, "@name & <i>", report.about.title) if "<" in each]
    assert not [each for each in markup if each in page]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
@pytest.mark.parametrize("picked", [None, [2, 0, 1]])
def test_latex_compiles(report, tmp_path, engine, picked):
    report = replace(report, shown=picked, is_picked=bool(picked))
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"needs {engine} and pdftotext")
    components = [report.rotation.component(k, 30) for k in range(3)]
    expected = [word for each in components for word in each.positive.words] if picked else WORDS
    (tmp_path / "t.tex").write_bytes(exported("tex", report))
    run = subprocess.run(
        [engine, "-halt-on-error", "-no-shell-escape", "t.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-1500:]
    assert b"already defined" not in run.stdout
    printed = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    for word in ("=1+2", "</script>", "50%_a&b", "\\input{x}", "$x$", "[y]"):
        assert word in printed or word not in expected
    assert "@name & <i>" in printed


@pytest.fixture(scope="module")
def named(english_ica):
    return Report(About("m", "English"), english_ica, 15, 0.6)


def drawn(report):
    svg = ElementTree.fromstring(exported("svg", report))
    assert not any(len(each) for each in svg.findall(".//{*}text"))
    return [each.text for each in svg.findall(".//{*}text")]


def written(report):
    """Return the texts of a report's picture, without the time that it takes to print them."""
    return [each.text for each in picture(report).figures[0].texts]


@pytest.mark.parametrize("kind", ["csv", "html", "tex", "svg"])
def test_every_export_has_the_title(named, kind):
    [k, *_] = named.rotation.find("baseball")
    title = named.rotation.component(k).title
    assert title.startswith("baseball: ")
    assert title in exported(kind, replace(named, shown=[k])).decode()


def test_picked_components_make_a_short_table(named):
    guns, golf = (named.rotation.find(name)[0] for name in ("guns", "golf"))
    own = {golf: Annotation("ica", golf, ["golf"], "my links")}
    table = exported("tex", replace(named, shown=[golf, guns], is_picked=True, annotations=own))
    rows = [line.split(" & ") for line in table.decode().splitlines() if line[:1].isdigit()]
    assert [row[:2] for row in rows] == [[str(golf), "my links"], [str(guns), "guns"]]
    assert rows[1][2] == f"{named.rotation.component(guns).positive} \\\\"


def test_the_picture_of_an_overview_has_every_name(named):
    names = [each.leading.name for each in named.overview.descriptions if each.leading.name]
    text = " ".join(drawn(named))
    assert all(text.count(name) >= count for name, count in Counter(names).items())
    assert {"Sport", "What English knows"} <= set(drawn(named))
    assert "Sport" not in drawn(replace(named, shown=[]))


def test_an_overview_wraps_long_names_and_marks_a_theme_that_continues(named):
    name = "a name that is far too long for one line of a column"
    k = named.rotation.find("golf")[0]
    own = replace(named, annotations={k: Annotation("ica", k, ["golf"], name)})
    [sheet] = picture(own).figures
    assert name in " ".join(each.text for each in sheet.texts)
    headings = " ".join(each.text for each in sheet.texts if each.bold)
    boxes = len(sheet.boxes) - headings.count("(continued)")
    assert boxes == len(named.overview.themes({}).keys() - {"Unnamed"}) < len(sheet.boxes)


@pytest.mark.parametrize("count", [21, 60])
def test_a_small_overview_fills_its_width(named, count):
    [sheet] = picture(replace(named, shown=range(count))).figures
    assert max(box.x + box.width for box in sheet.boxes) == pytest.approx(sheet.width)


@given(st.lists(st.lists(st.integers(1, 4), min_size=1), max_size=6), st.integers(1, 5))
def test_columns_hold_every_item_once_and_in_order(lists, count):
    columns = balanced([Headed(2, 3, items) for items in lists], count)
    parts = [part for column in columns for part in column]
    assert len(columns) <= count
    assert [(part.number, at) for part in parts for at in range(part.start, part.stop)] == [
        (number, at) for number, items in enumerate(lists) for at in range(len(items))
    ]


@pytest.mark.parametrize("shown", [None, [3], [3, 4]])
def test_a_picture_is_legible_on_an_a4_page(named, shown):
    svg = exported("svg", replace(named, shown=shown)).decode()
    width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split()[2:])
    sizes = [float(size) for size in re.findall(r"font[^;]*?([\d.]+)px", svg)]
    assert min(sizes) * (17 / 2.54 * 72) / width >= 6
    assert height * 17 / width < 25


def test_a_picture_and_a_table_list_the_same_poles(russian_svd):
    picked = Report(About("m", "Russian"), russian_svd, 15, 0.6, shown=[1, 3, 5], is_picked=True)
    in_table = re.findall(r"(?m)^(\d)\$\^(.)", exported("tex", picked).decode())
    in_picture = re.findall(r"(?m)^(\d) · (\w+) pole", "\n".join(written(picked)))
    assert len(in_table) > 3
    assert in_picture == [(k, {"+": "positive", "-": "negative"}[sign]) for k, sign in in_table]


def test_a_persons_name_is_the_title_in_the_full_table(report):
    table = exported("tex", replace(report, shown=[1])).decode()
    assert r"{\bfseries @name \& <i>}" in table
    assert r"{\itshape two  lines, 100\%}" in table


def test_a_method_without_signs_shows_one_pole_and_no_sign(monkeypatch):
    extension.register(monkeypatch)
    rotation = rotcore.rotate(extension.chords(), "centres")
    one = Report(About("m", "Chords"), rotation, 5, 0.6, shown=[1])
    picked = replace(one, shown=[1, 2], is_picked=True)
    table = exported("tex", one).decode()
    assert "Negative" not in table
    assert [row.count("&") for row in table.splitlines() if row.startswith("&")] == [1]
    assert "$^" not in exported("tex", picked).decode()
    assert not [text for text in written(one) + written(picked) if "pole" in text]


def test_a_picture_of_picked_components_has_their_words(named):
    picked = [named.rotation.find("golf")[0], named.overview.noise[0]]
    text = " ".join(drawn(replace(named, shown=picked, is_picked=True)))
    assert all(
        word in text for k in picked for word in named.rotation.component(k).positive.words[:3]
    )
    assert "noise" in text


def test_words_stay_text_in_a_picture(report):
    text = " ".join(drawn(replace(report, shown=[1])))
    assert all(word in text for word in ("@name & <i>", "<b>", "中文", "é‹U+0001›"))
    assert "What </title>my_model knows" in drawn(report)


def test_vectors_load_in_gensim_and_numpy(report, save):
    rotation = report.rotation
    theirs = KeyedVectors.load_word2vec_format(save(exported("vec", report)))
    assert theirs.index_to_key == [{"a b": "a_b_"}.get(word, word) for word in WORDS]
    assert np.array_equal(theirs.vectors, rotation.coordinates)
    assert "1 word" in EXPORTS["vec"].caveats(report)[1]
    path = save(exported("npz", report))
    with np.load(path) as arrays:
        assert arrays["words"].tolist() == rotcore.load(path).words == WORDS
        assert np.array_equal(arrays["vectors"], rotation.coordinates)


def test_one_long_word_does_not_swell_an_npz(save):
    model = random_model(40_000, 4, names=["x" * 1000])
    tracemalloc.start()
    content = npy.npz(model.words, model.vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(len(content), peak) < 10_000_000  # padded, the words take 160 MB
    assert np.load(save(content))["words"].tolist() == model.words
    assert rotcore.load(save(content), None).words == model.words


PICTURES_AND_TABLES = [
    ("svg", [1], False),
    ("svg", [1, 2], True),
    ("svg", None, False),
    ("tex", [1, 2], True),
    ("tex", None, False),
    ("html", None, False),
    ("csv", None, False),
]


@pytest.mark.parametrize(("kind", "shown", "is_picked"), PICTURES_AND_TABLES)
def test_every_export_has_the_notes_that_the_menu_promises(report, kind, shown, is_picked):
    note = Annotation("svd", 1, ["x"], "", f"Beginning {'漢' * 200} and ending")
    chosen = replace(report, annotations={1: note}, shown=shown, is_picked=is_picked)
    content = exported(kind, chosen).decode()
    assert "Beginning" in content
    assert "ending" in content
    assert content.count("漢") >= 200


@pytest.fixture(scope="module")
def russian_report(russian_ica):
    return Report(About("m", "Russian"), russian_ica, 15, 0.6)


@pytest.mark.parametrize("kind", ["svg", "tex", "html", "csv"])
@pytest.mark.parametrize("is_picked", [False, True])
def test_exports_have_the_english_that_is_on_the_screen(russian_report, kind, is_picked):
    k, other = russian_report.rotation.find("weather")[0], 0
    pole = russian_report.rotation.component(k).positive
    glosses = [gloss for gloss in pole.glosses if gloss.isalpha()]
    chosen = replace(russian_report, shown=[k, other][: 1 + is_picked], is_picked=is_picked)
    with_them, without = (
        exported(kind, replace(chosen, with_glosses=is_on)).decode() for is_on in (True, False)
    )
    assert len(glosses) > 3
    assert all(with_them.count(gloss) > without.count(gloss) for gloss in glosses)
