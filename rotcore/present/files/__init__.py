"""A rotation as a file to keep, publish or compute with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from rotcore.present.figures import printing
from rotcore.present.files import listings, spreadsheet, tables, vectors
from rotcore.present.files.contents import Contents, loaded_rows
from rotcore.present.files.latex import latex, latex_notes
from rotcore.present.files.page import html_page
from rotcore.present.report import Report


@dataclass(frozen=True)
class Export:
    """One kind of file that a report can be written as."""

    title: str
    mime: str
    write: Callable[[IO[bytes], Report], object]
    is_vectors: bool = False
    """Whether it holds every row's coordinates, and so may be very large."""
    caveats: Callable[[Report], list[str]] = lambda _: []
    """It returns what a person should know before they take the file."""


def _whole(make: Callable[[Report], bytes]) -> Callable[[IO[bytes], Report], object]:
    """Return a writer for a file that `make` builds whole in memory."""
    return lambda out, report: out.write(make(report))


def _picture(ending: str) -> Export:
    def make(report: Report) -> bytes:
        from rotcore.present.figures.pictures import picture  # it imports matplotlib

        return printing.printed(picture(report), ending)

    return Export(f"Picture, {ending.upper()}", printing.FORMATS[ending], _whole(make))


def _coordinates(kind: str) -> Export:
    """Return the export of every row's coordinates in one of the formats for vectors."""
    form = vectors.FORMATS[kind]

    def contents(report: Report) -> Contents:
        model = report.rotation.model
        return loaded_rows(model, vectors.Coordinates(report.rotation), model.original)

    return Export(
        f"Component coordinates, {form.title}",
        vectors.MIME,
        lambda out, report: form.write(out, contents(report)),
        is_vectors=True,
        caveats=lambda report: [
            vectors.no_replacement(report.rotation),
            *form.caveats(contents(report)),
        ],
    )


EXPORTS = {
    **{ending: _picture(ending) for ending in printing.FORMATS},
    "html": Export("Web page with plots", "text/html", _whole(html_page)),
    "xlsx": Export(
        "Poles and scores, Excel",
        spreadsheet.XLSX,
        lambda out, report: spreadsheet.write_xlsx(out, listings.poles(report)),
    ),
    "csv": Export(
        "CSV of poles and scores",
        "text/csv",
        lambda out, report: spreadsheet.write_csv(out, listings.poles(report)),
    ),
    "tex": Export("LaTeX table", "application/x-tex", _whole(latex), caveats=latex_notes),
    "rows.xlsx": Export(
        "Rows with coordinates, Excel",
        spreadsheet.XLSX,
        lambda out, report: tables.write_xlsx(out, tables.rows(report)),
        is_vectors=True,
        caveats=tables.require_rows_to_fit_a_sheet,
    ),
    "rows.csv": Export(
        "Rows with coordinates, CSV",
        "text/csv",
        lambda out, report: tables.write_csv(out, tables.rows(report, typed=False)),
        is_vectors=True,
    ),
    "parquet": Export(
        "Rows with coordinates, Parquet",
        tables.PARQUET,
        lambda out, report: tables.write_parquet(out, tables.rows(report)),
        is_vectors=True,
    ),
    "vec": _coordinates("vec"),
    "npz": _coordinates("npz"),
}
