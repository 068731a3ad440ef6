"""Tables to compute with, as CSV or Parquet: each row's coordinates, and what explains a column."""

import codecs
import io
from collections.abc import Mapping, Sequence
from typing import Any

from rotcore.export.report import Report
from rotcore.export.spreadsheet import guard
from rotcore.questions import Explanation
from rotcore.questions.targets import CATEGORIES

PARQUET = "application/vnd.apache.parquet"
TRUTHS = ("True", "False")
"""A spreadsheet is right to convert these."""
Table = Mapping[str, Any]


def rows(report: Report) -> Table:
    model = report.rotation.model
    table: dict[str, Any] = {"row_id": model.ids} if model.holds_texts else {}
    table[model.noun] = model.words
    for name, column in model.columns.items():
        table[f"{name} (column)" if name in table else name] = column
    for component, description, annotation in report.entries():
        table[f"{component.k}: {annotation.name.strip() or description.title}"] = (
            component.coordinates
        )
    return table


def findings(found: Explanation, titles: Sequence[Sequence[str]]) -> Table:
    """`titles` has each component's negative pole, and then its positive."""
    is_category, listed = found.target.kind == CATEGORIES, found.findings
    sizes = found.target.sizes.tolist() if is_category else [len(found.target.rows)]
    return {
        "column": [found.target.name for _ in listed],
        "group": [found.groups[each.group] for each in listed],
        "rows": [sizes[each.group] for each in listed],
        "component": [each.k for each in listed],
        "title": [titles[each.k][each.side] for each in listed],
        "direction": [each.shape for each in listed],
        "cohens_d" if is_category else "correlation": [each.effect for each in listed],
        "p_corrected": [each.p for each in listed],
    } | ({} if is_category else {"peak": [found.peak(each.k) for each in listed]})


def _arrow(table: Table) -> Any:
    import pyarrow as pa

    return pa.table({name: pa.array(values, from_pandas=True) for name, values in table.items()})


def parquet(table: Table) -> bytes:
    import pyarrow.parquet as pq

    out = io.BytesIO()
    pq.write_table(_arrow(table), out)
    return out.getvalue()


def csv(table: Table) -> bytes:
    import pyarrow.csv

    def guarded(values: Any) -> Any:
        is_text = isinstance(values, list) or values.dtype == object
        return (
            [
                guard(each) if isinstance(each, str) and each not in TRUTHS else each
                for each in values
            ]
            if is_text
            else values
        )

    out = io.BytesIO()
    out.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(
        _arrow({guard(name): guarded(values) for name, values in table.items()}), out
    )
    return out.getvalue()
