import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from tests import made

TERMS = ["acid", "id", "word", "name", "count", "value", "index", "year", "all", "2020", "paid"]
WIDE = "customer,tea,rye bread,007\nAnn,1200,0,2.5\nБорис,3,4,\nNaN,,1,7\n"
LONG = (
    "who,what,count\nAnn,tea,1200\nБорис,tea,3\nБорис,rye bread,4\n"
    "NaN,rye bread,1\nAnn,007,2.5\nNaN,007,7\n"
)


def cells(counts):
    found = counts.matrix.tocoo()
    return {
        (counts.rows[i], counts.columns[j]): value
        for i, j, value in zip(*found.coords, found.data, strict=True)
    }


EXPECTED = {
    ("Ann", "tea"): 1200,
    ("Ann", "007"): 2.5,
    ("Борис", "tea"): 3,
    ("Борис", "rye bread"): 4,
    ("NaN", "rye bread"): 1,
    ("NaN", "007"): 7,
}


def european(text):
    return text.replace(",", ";").replace(".", ",")


SAVED = {
    "clean": str,
    "decimal commas": european,
    "thousands with points": lambda text: european(text).replace("1200", "1.200"),
    "thousands with spaces": lambda text: european(text).replace("1200", "1\xa0200"),
    "thousands with commas": lambda text: text.replace("1200", '"1,200"'),
    "title and empty rows": lambda text: "Sales,,\n,,\n" + text.replace("\n", "\r\n,,\r\n"),
    "empty columns": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
    "padded": lambda text: text.replace(",", " , "),
    "Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "pandas index": lambda text: "".join(
        f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("table", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("way", SAVED)
def test_tables_as_spreadsheets_save_them(save, table, way):
    assert cells(rotcore.load_counts(save(SAVED[way](table)))) == EXPECTED


@pytest.mark.parametrize(
    "table",
    [
        LONG.partition("\n")[2],
        WIDE.replace("customer", ""),
        WIDE.replace("customer,", ""),
        WIDE + "Total,1203,5,9.5\n",
    ],
)
def test_headers_and_totals(save, table):
    assert cells(rotcore.load_counts(save(table))) == EXPECTED


def test_numbers_as_names(save):
    assert cells(rotcore.load_counts(save("1,10,5\n1,20,6\n2,10,7\n"))) == {
        ("1", "10"): 5,
        ("1", "20"): 6,
        ("2", "10"): 7,
    }
    assert rotcore.load_counts(save("city,2019,2020\na,1,2\nb,3,4\n")).columns == ["2019", "2020"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            WIDE.replace(",4,", ",-4,"),
            "“-4” on line 3 .row “Борис”, column “rye bread”. is negative",
        ),
        (LONG.replace(",4\n", ",four\n"), "“four” on line 4 .* is not a number"),
        (WIDE.replace(",4,", ",inf,"), "“inf” .* is not a number"),
        ("a;x;y\nr;1.234;2\ns;3;4\n", "“1.234” .* thousands separator"),
        (WIDE + "Eve,1,2,3,4\n", "Line 5 has 5 cells"),
        ("Just some prose.\nMore of it.\n", "not a table"),
        ("a,x,y\nr,0,0\ns,0,0\n", "zero"),
    ],
)
def test_errors_name_the_cell(save, table, message):
    with pytest.raises(rotcore.RotcoreError, match=message):
        rotcore.load_counts(save(table))


def test_empty_rows_and_columns_are_dropped_with_a_note(save):
    counts = rotcore.load_counts(save("a,x,y,z\nr,1,0,2\ns,,,\nt,3,,4\n"))
    assert (counts.rows, counts.columns) == (["r", "t"], ["x", "z"])
    assert counts.notes == [
        "Read as a wide table with row names in column “a”.",
        "Dropped 1 empty row (first: “s”).",
        "Dropped 1 empty column (first: “y”).",
    ]


def test_a_negative_cell_in_an_array_is_named():
    with pytest.raises(rotcore.RotcoreError, match="row “b”, column “x” is -1"):
        rotcore.Counts("ab", "xy", [[1, 2], [-1, 3]])


def test_bigrams_agree_with_a_plain_count_across_chunks(save):
    words = np.random.default_rng(0).choice(["дом", "हिन्दी", "don't", "a", "été"], 400_000).tolist()
    lines = [words[:350_000], words[350_000:]]
    counts = rotcore.count_bigrams(save("\r\n".join(" ".join(line).upper() for line in lines)))
    assert cells(counts) == Counter(pair for line in lines for pair in pairwise(line))


def test_no_pair_is_made_across_a_rare_word(save):
    counts = rotcore.count_bigrams(save("a b, a b, a rare b, a b"), words=3)
    assert cells(counts) == {("a", "b"): 3, ("b", ","): 3, (",", "a"): 3}
    assert counts.notes == ["Kept the commonest 3 of 4 words."]


def test_a_corpus_in_a_code_page(save, russian):
    text = "plain words\n" * 100_000 + " ".join(russian.words[:400])
    assert cells(rotcore.count_bigrams(save(text.encode("cp1251")))) == cells(
        rotcore.count_bigrams(save(text))
    )


def test_a_list_of_records(save):
    records = "date,count,who,what\n1,5,a,x\n2,6,a,y\n3,7,b,x\n"
    assert cells(rotcore.load_counts(save(records))) == {
        ("a", "x"): 5,
        ("a", "y"): 6,
        ("b", "x"): 7,
    }
    assert cells(rotcore.load_counts(save(LONG + "Total,,1217.5\n"))) == EXPECTED
    with pytest.raises(rotcore.RotcoreError, match="list of records"):
        rotcore.load_counts(save("user,item,stars,time\n" + "1,2,3,4\n1,5,3,4\n" * 4))


def test_a_pandas_index_before_numeric_ids(save):
    table = ",userId,movieId,rating\n7,1,105,4\n2,1,104,3.5\n5,2,105,1\n"
    assert cells(rotcore.load_counts(save(table))) == {
        ("1", "105"): 4,
        ("1", "104"): 3.5,
        ("2", "105"): 1,
    }
    with pytest.raises(rotcore.RotcoreError, match="list of records"):
        rotcore.load_counts(save("date,who,what,count\nmon,a,x,1\ntue,b,y,2\n"))


def test_a_wide_table_with_a_repeated_name_stays_wide(save):
    counts = rotcore.load_counts(save("name,tea,rye\nAnn,5,1\nBob,2,7\nEve,3,3\nAnn,1,4\n"))
    assert counts.matrix.toarray().tolist() == [[6, 5], [2, 7], [3, 3]]


def test_a_total_is_dropped_only_if_it_is_named_as_one_and_adds_up(save):
    body = "a,1,2,3,6\nb,2,1,1,4\nc,3,4,5,12\n"
    counts = rotcore.load_counts(save(f",x,y,z,Total\nSumme,6,7,9,22\n{body}"))
    assert (counts.rows, counts.columns) == (list("abc"), list("xyz"))
    counts = rotcore.load_counts(save(f",x,y,z,w\n{body}d,6,7,9,22\n"))
    assert (counts.rows, counts.columns) == (list("abcd"), list("xyzw"))
    counts = rotcore.load_counts(save(f",x,y,z,w\n{body}All,2,2.3,3,7.3\n"))
    assert counts.rows == [*"abc", "All"]
    assert "Kept “All”, which is not the sum of the others." in counts.notes


@given(
    st.lists(st.sampled_from(TERMS), min_size=3, max_size=6, unique=True),
    st.integers(0, 6),
    st.sampled_from([None, "", "remarks"]),
    st.sampled_from(["CSV", "tabs", "xlsx", "Parquet", "JSON"]),
)
def test_any_word_may_head_counts_and_the_names_may_stand_anywhere(save, terms, place, empty, way):
    matrix = np.random.default_rng(len(terms)).integers(1, 9, (7, len(terms)))
    frame, names = pd.DataFrame(matrix, columns=terms), [f"text {letter}" for letter in "abcdefg"]
    frame.insert(min(place, len(terms)), "title", names)
    if empty is not None:
        frame.insert(1, empty, None)
    content = {
        "CSV": lambda: frame.to_csv(index=False),
        "tabs": lambda: frame.to_csv(sep="\t"),
        "xlsx": lambda: made.workbook({"S": [list(frame), *frame.to_numpy().tolist()]}),
        "Parquet": lambda: made.parquet(frame),
        "JSON": lambda: frame.to_json(orient="records"),
    }[way]()
    counts = rotcore.load_counts(save(content))
    assert (counts.rows, counts.columns) == (names, terms)
    assert np.array_equal(counts.matrix.toarray(), matrix)


@pytest.mark.parametrize("first", TERMS)
@pytest.mark.parametrize("index", [True, False])
def test_no_column_of_counts_is_taken_for_names(save, first, index):
    matrix = np.random.default_rng(1).integers(1, 5, (12, 4))
    frame = pd.DataFrame(matrix, columns=[first, "x", "y", "z"])
    path, reading = save(frame.to_csv(index=index)), None
    if first in ("id", "word", "name", "index", "year") and not index:  # these might be names
        with pytest.raises(rotcore.RotcoreError, match="Say how to read it"):
            rotcore.load_counts(path)
        reading = rotcore.Reading(names="none")
    counts = rotcore.load_counts(path, reading=reading)
    assert counts.columns == list(frame)
    assert np.array_equal(counts.matrix.toarray(), matrix)


SALES = pd.DataFrame([[17, 3, 10], [1, 22, 4], [9, 9, 30], [12, 5, 1]], columns=[*"xyz"])


def same(counts, frame):
    expected = frame.rename(index=str, columns=str).stack()
    return cells(counts) == expected[expected > 0].to_dict()


@pytest.mark.parametrize(
    ("corner", "labels"),
    [
        ("", [2022, 2021, 2020, 2019]),
        ("", [11, 19, 12, 15]),
        ("sku", [4711, 815, 20, 9]),
        ("shelf", ["01.2024", "02.2024", "03.2024", "04.2024"]),
        ("size", ["S", "38", "40", "42"]),
    ],
)
def test_numbers_may_name_rows_or_columns(save, corner, labels):
    down = SALES.set_axis(labels).rename_axis(corner or None)
    across = down.T.rename_axis(corner or None)
    for frame in (down, across):
        for content in (frame.to_csv(), frame.to_csv(sep="\t", quoting=2), made.parquet(frame)):
            assert same(rotcore.load_counts(save(content)), frame)
    assert same(rotcore.load_counts(save(across.rename_axis(None).stack().to_csv())), across)


def test_a_first_line_that_may_be_counts_is_asked_about(save):
    with pytest.raises(rotcore.RotcoreError, match="Line 1 may be a header of numbers"):
        rotcore.load_counts(save(SALES.set_axis([*"abcd"]).to_csv(header=False)))


def test_a_long_table_of_ids_under_any_headings(save):
    rows = [
        (listener, 1000 + 7 * (3 * listener + n), n + 1) for listener in range(9) for n in range(3)
    ]
    table = pd.DataFrame(rows, columns=["listener", "artist", "plays"]).to_csv(index=False)
    assert cells(rotcore.load_counts(save(table))) == {(str(a), str(b)): n for a, b, n in rows}


@pytest.mark.parametrize("heading", ["customer_id", "No.", "index"])
def test_ids_beside_the_names_are_no_counts(save, heading):
    frame = SALES.set_axis([*"abcd"]).rename_axis("who")
    table = frame.reset_index().set_axis(range(101, 105)).to_csv(index_label=heading)
    assert same(rotcore.load_counts(save(table)), frame)


@pytest.mark.parametrize("name", ["Total sales", "Row Total", "Overall", "Subtotal", "Итого:"])
def test_totals_by_other_names(save, name):
    frame = SALES.set_axis([*"abcd"])
    totals = frame.assign(**{name: frame.sum(axis=1)})
    totals.loc[name] = totals.sum()
    assert same(rotcore.load_counts(save(totals.to_csv())), frame)


def test_what_first_appears_far_down_a_table(save):
    bags = [{"doc": f"d{row}", "a": 1, f"w{row // 100}": 2} for row in range(400)]
    counts = rotcore.load_counts(save("\n".join(map(json.dumps, bags))))
    assert (counts.columns, counts.matrix.sum()) == (["a", "w0", "w1", "w2", "w3"], 1200)
    rows = "".join(f"r{row}\t1\t2\t3\n" for row in range(400))
    assert rotcore.load_counts(save(f"\tx\ty\tz\n{rows}s\t1.200\t1\t1\n")).matrix.max() == 1200


def test_suppressed_cells_do_not_cost_their_column(save):
    with pytest.raises(rotcore.RotcoreError, match="“<5” on line 2"):
        rotcore.load_counts(save("who,x,y,z\na,1,<5,3\nb,2,<5,4\nc,3,7,5\nd,4,8,6\n"))
