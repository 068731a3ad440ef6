"""Every table that rotcore writes, opened by a real spreadsheet."""

import shutil
import subprocess

import openpyxl
import pytest

import rotcore
from rotcore.present.files import listings, spreadsheet, tables
from rotcore.present.report import Report
from rotcore.sources.source import About
from tests import made
from tests.screens import exported

WORDS = [*made.AWKWARD, "1e5", "3/4", "TRUE", "-x", "@a", "дом", "a;b", "a,b", "12:30", "+7"]
MODEL = made.random_model(60, 4, names=WORDS)
ROTATION = rotcore.rotate(MODEL)
LISTS = {"=SUM(1)": WORDS[:8], "007": WORDS[8:]}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """By name, the rows of cells that LibreOffice makes of each file."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice on the path")
    folder = tmp_path_factory.mktemp("sheets")
    report = Report(About("m", "m"), ROTATION, 60, 0.6)
    contrast = [tables.contrast(rotcore.explain(ROTATION, LISTS), report.titles)]
    pair, places = rotcore.compare(MODEL, MODEL), rotcore.place(ROTATION, LISTS, 1)
    for kind in ("csv", "xlsx"):
        (folder / f"poles-{kind}.{kind}").write_bytes(exported(kind, report))
        (folder / f"rows-{kind}.{kind}").write_bytes(exported(f"rows.{kind}", report))
        rotcore.save(places, folder / f"placed-{kind}.{kind}")
        rotcore.save(pair, folder / f"matches-{kind}.{kind}")
        with (folder / f"contrast-{kind}.{kind}").open("wb") as out:
            tables.WRITERS[kind](out, contrast)
    with (folder / "german.csv").open("wb") as out:
        spreadsheet.write_csv(out, listings.poles(report), decimal_comma=True)
    # A separator, the quote, UTF-8 and a locale, with dates and the like detected as Excel would.
    for pattern, options in (
        ("*-csv.csv", ["--infilter=CSV:44,34,76,1,,1033,false,true"]),
        ("german.csv", ["--infilter=CSV:59,34,76,1,,1031,false,true"]),
        ("*.xlsx", []),
    ):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", *options, "--convert-to", "xlsx"]
        command += ["--outdir", folder / "opened", *folder.glob(pattern)]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
    return {
        path.stem: list(openpyxl.load_workbook(path).active.rows)
        for path in (folder / "opened").iterdir()
    }


def column(rows, heading):
    place = [cell.value for cell in rows[0]].index(heading)
    return [row[place].value for row in rows[1:]]


pytestmark = pytest.mark.xdist_group("libreoffice")


def test_no_cell_runs_as_a_formula(sheets):
    assert len(sheets) == 11
    assert "f" not in {cell.data_type for rows in sheets.values() for row in rows for cell in row}


@pytest.mark.parametrize(
    ("name", "heading"), [("poles", "word"), ("rows", "word"), ("placed", "label")]
)
def test_every_word_stays_itself_in_a_workbook(sheets, name, heading):
    assert set(column(sheets[f"{name}-xlsx"], heading)) >= set(WORDS)


@pytest.mark.parametrize("name", ["poles-csv", "german", "rows-csv"])
def test_csv_keeps_its_words_apart_and_readable(sheets, name):
    assert set(column(sheets[name], "word")) >= {"'=1+2", "'-x", "дом", "a;b", "a,b", '"'}


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_numbers_are_numbers(sheets, kind):
    for name in (f"poles-{kind}", "german"):
        assert column(sheets[name], "value")[0] == pytest.approx(
            next(pole.values[0] for pole in ROTATION.component(0).poles if pole.words), rel=1e-6
        )
    second = [row[2].value for row in sheets[f"rows-{kind}"][1:]]
    assert second == pytest.approx(ROTATION.coordinates[:, 1])
    assert column(sheets[f"matches-{kind}"], "correlation") == pytest.approx([1] * 4)
    assert sum(column(sheets[f"contrast-{kind}"], "share")) == pytest.approx(2, abs=1e-4)
