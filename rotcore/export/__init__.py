"""A rotation as a file to keep, publish or compute with."""

from collections.abc import Callable
from dataclasses import dataclass

from rotcore.export import tables, vectors
from rotcore.export.latex import latex, latex_notes
from rotcore.export.page import html_page
from rotcore.export.pictures import picture
from rotcore.export.report import Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.formats import npy


@dataclass(frozen=True)
class Export:
    title: str
    mime: str
    write: Callable[[Report], bytes]
    is_vectors: bool = False
    caveats: Callable[[Report], list[str]] = lambda _: []


EXPORTS = {
    "svg": Export("Picture, SVG", "image/svg+xml", picture),
    "html": Export("Web page with plots", "text/html", html_page),
    "csv": Export("CSV of poles and scores", "text/csv", poles_csv),
    "tex": Export("LaTeX table", "application/x-tex", latex, caveats=latex_notes),
    "rows.csv": Export(
        "Rows with coordinates, CSV",
        "text/csv",
        lambda report: tables.csv(tables.rows(report)),
        is_vectors=True,
    ),
    "parquet": Export(
        "Rows with coordinates, Parquet",
        tables.PARQUET,
        lambda report: tables.parquet(tables.rows(report)),
        is_vectors=True,
    ),
    "vec": Export(
        "Vectors, word2vec text",
        "text/plain",
        lambda report: vectors.word2vec_text(report.rotation),
        is_vectors=True,
        caveats=lambda report: vectors.text_notes(report.rotation),
    ),
    "npz": Export(
        "Vectors, NumPy",
        "application/zip",
        lambda report: npy.npz(report.rotation.model.words, report.rotation.coordinates),
        is_vectors=True,
        caveats=lambda report: vectors.npz_notes(report.rotation),
    ),
}
