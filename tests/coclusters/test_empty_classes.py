"""With more classes than the counts need, some are no name's likeliest."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd

import rotcore
from tests.screens import markup, screen, send, text, words

# Two kinds of row, and two kinds of column.
TABLE = pd.DataFrame(
    np.kron([[90, 10], [10, 70]], np.ones((4, 4), int)), list("abcdefgh"), list("stuvwxyz")
)
CLASSES = 6


def fitted():
    counts = rotcore.Counts(TABLE.index, TABLE.columns, TABLE.to_numpy())
    return rotcore.cocluster(counts, CLASSES, CLASSES)


def test_a_class_lists_only_its_own_members():
    # Every row leans to class 0, and a little to each of the others.
    result = replace(fitted(), membership=np.tile([0.5, 0.1, 0.1, 0.1, 0.1, 0.1], (8, 1)))
    for names, membership, typical in (
        (TABLE.index, result.membership, result.typical_rows()),
        (TABLE.columns, result.column_membership, result.typical_columns()),
    ):
        own = [list(names[membership.argmax(axis=1) == index]) for index in range(CLASSES)]
        assert [] in own
        assert list(map(sorted, typical)) == own


def test_the_screen_calls_an_empty_class_empty(store):
    result, table = fitted(), send(store, TABLE.to_csv(), kind="table")
    empty_rows, empty_columns = (
        sorted(set(range(CLASSES)) - set(membership.argmax(axis=1)))
        for membership in (result.membership, result.column_membership)
    )
    app = screen("coclusters", data=table, rows=CLASSES, columns=CLASSES, column=empty_columns[0])
    assert sorted(words(app, '<div class="members">.*?</div>')) == [*TABLE.index, *TABLE.columns]
    cells = re.findall('<div class="members">.*?</div>', markup(app))
    assert sum("(empty)" in cell for cell in cells) == len(empty_rows + empty_columns)
    assert " → (empty)" in text(app)
    layout = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]
    for axis, empty in (("yaxis", empty_rows), ("xaxis", empty_columns)):
        labels = layout[axis]["ticktext"]
        assert [each for each in labels if "empty" in each] == [f"{i}: (empty)" for i in empty]
