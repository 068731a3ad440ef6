"""Every error that a user can cause is a RotcoreError, in the syntax of whoever asked."""

import contextlib
import inspect
import re
from functools import partial

import pytest

import rotcore
from rotcore import plots
from rotcore.cli import main
from tests import made

MODEL = made.random_model(40, 4)
ROTATION = rotcore.rotate(MODEL)
LISTS = {"x": MODEL.words[:4], "y": MODEL.words[4:8]}
COUNTS = rotcore.Counts("abc", "xyz", [[5, 1, 0], [1, 4, 2], [0, 2, 6]])
WRONG = [None, 1.5, -1, True, "auto", "a\0", b"x", [], [1.5], {"a": 1}, object()]


def calls(folder):
    """Each public function, with right values for the arguments that it cannot do without."""
    model, table = folder / "m.vec", folder / "t.csv"
    model.write_text(made.text(MODEL.words, MODEL.vectors))
    table.write_text(",x,y\na,1,2\nb,3,1\n")
    point, erasure = rotcore.look_up(ROTATION, "w1"), rotcore.erase(MODEL, LISTS).erasure
    pair, classes = rotcore.compare(MODEL, MODEL), rotcore.cocluster(COUNTS, 2, 2)
    return [
        partial(rotcore.load, source=model),
        partial(rotcore.Embedding, words=MODEL.words, vectors=MODEL.vectors),
        partial(rotcore.Embedding.from_dataframe, frame=MODEL.to_dataframe()),
        partial(rotcore.Reading),
        partial(MODEL.first, words=5),
        partial(rotcore.rotate, model=MODEL),
        partial(ROTATION.component, k=0),
        partial(ROTATION.transform, vectors=MODEL.vectors),
        partial(ROTATION.find, query="w1"),
        partial(rotcore.explain, rotation=ROTATION, column=LISTS),
        partial(rotcore.look_up, rotation=ROTATION, query="w1"),
        partial(point.neighbours),
        *(partial(each, other=point) for each in (point.cosine, point.shared, point.difference)),
        partial(rotcore.place, rotation=ROTATION, items=["w1"], x=0),
        partial(rotcore.erase, model=ROTATION, what=LISTS),
        partial(erasure.check, lists={"a": ["w20"], "b": ["w21"]}, words=["w30"]),
        partial(erasure.apply, model=MODEL),
        partial(erasure.transform, vectors=MODEL.vectors),
        partial(rotcore.save, result=MODEL, path=folder / "out.npz"),
        partial(rotcore.compare, model_a=MODEL, model_b=MODEL),
        partial(rotcore.retrain, corpus=table),
        partial(rotcore.count_bigrams, corpus=table),
        partial(rotcore.load_counts, table=table),
        partial(rotcore.Counts, rows="a", columns="b", matrix=[[1]]),
        partial(COUNTS.row_vectors, dimensions=2),
        partial(rotcore.cocluster, counts=COUNTS, row_clusters=2, column_clusters=2),
        partial(classes.typical_rows),
        partial(classes.typical_columns),
        *(partial(each, rotation=ROTATION) for each in (plots.singular_values, plots.coherence)),
        partial(plots.interpretability, rotation=ROTATION),
        *(partial(each, pair=pair) for each in (plots.overlap, plots.shift, plots.matches)),
    ]


def test_any_wrong_argument_is_a_rotcore_error(tmp_path):
    faults = []
    for call in calls(tmp_path):
        parameters = inspect.signature(call.func).parameters.values()
        for name in (each.name for each in parameters if each.kind != each.VAR_POSITIONAL):
            for wrong in WRONG:
                try:
                    with contextlib.suppress(rotcore.RotcoreError):
                        call(**{name: wrong})
                except Exception as error:
                    faults.append(f"{call.func.__name__}({name}={wrong!r:.12}): {error!r:.70}")
    assert not faults, "\n".join(faults)


def test_auto_is_a_threshold_as_it_is_in_a_link():
    assert ROTATION.component(0, threshold="auto").threshold is None


@pytest.mark.parametrize("kind", ["vec", "bin", "parquet"])
def test_half_a_character_is_refused_by_name(tmp_path, kind):
    model = rotcore.Embedding(["a\ud800b", *MODEL.words[1:]], MODEL.vectors)
    with pytest.raises(rotcore.RotcoreError, match="a‹U\\+D800›b"):
        rotcore.save(model, tmp_path / f"m.{kind}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "options", "advice"),
    [
        (made.table_csv(made.tickets_table(with_vectors=False)), [], "--encoder minilm"),
        (made.zipped({"a.vec": "a 0.5 1\n", "b.vec": "b 0.5 1\n"}), [], "--member"),
        ('w,a,b\nx,"[0.5,1]","[1.5,2]"\ny,"[1.5,1]","[2.5,2]"\n', [], "--reading vector=2"),
        ("a 0.5 1\nb 1 0.5\n", ["--top=0"], "--top must be"),
        ("a 0.5 1\nb 1 0.5\n", ["--dims=9"], "--dims is 9"),
        ("a 0.5 1\nb 1 0.5\n", ["--threshold=2"], "--threshold is"),
        ("a 0.5 1\nb 1 0.5\n", ["--encoder=x"], "--encoder is"),
    ],
    ids=lambda each: each if isinstance(each, str) and each.startswith("--") else "",
)
def test_the_command_gives_advice_in_its_own_syntax(save, capsys, content, options, advice):
    assert main(["show", str(save(content)), *options]) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert advice in message
    assert not re.search(r"rotcore\.|\w=(\W|$)|True|None", message)


def test_the_command_gives_its_version(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["--version"])
    assert stop.value.code == 0
    assert re.fullmatch(r"rotcore \d+\.\d+\S*\n", capsys.readouterr().out)
