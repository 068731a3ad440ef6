"""The `rotcore` command."""

import argparse
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rotcore import formats
from rotcore.compare.retraining import ALGORITHMS, Training
from rotcore.components import THRESHOLD, TOP, Component
from rotcore.components.descriptions import describe
from rotcore.components.notes import attach
from rotcore.errors import RotcoreError
from rotcore.export import EXPORTS, vectors
from rotcore.export.report import Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.launch import serve
from rotcore.library import Library, notebooks, uploads
from rotcore.progress import Progress, silent
from rotcore.rotations import Rotation, rotate
from rotcore.rotations.methods import METHODS
from rotcore.sources import Default, existing, load, local


def _words(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number or 'all', not {text!r}")
    return None if text == "all" else int(text)


def _parsers() -> dict[str, argparse.ArgumentParser]:
    def parser(name: str, description: str, *parents: argparse.ArgumentParser) -> Any:
        return argparse.ArgumentParser(
            f"rotcore {name}".strip(), description=description, parents=parents
        )

    server = argparse.ArgumentParser(add_help=False)
    server.add_argument("--port", type=int, help="default: the first free one from 8501")
    server.add_argument("--no-browser", action="store_true", help="do not open a browser")
    trust = argparse.ArgumentParser(add_help=False)
    trust.add_argument(
        "--trust-pickle",
        action="store_true",
        help="open gensim .model and .kv files, which can run code",
    )
    text = argparse.ArgumentParser(add_help=False)
    text.add_argument("--encoding", help="of a text file, if it is guessed wrongly")
    model = argparse.ArgumentParser(add_help=False, parents=[trust, text])
    model.add_argument(
        "model", help="a built-in or catalogue name, hf:owner/name, a file or a folder"
    )
    model.add_argument(
        "--words", type=_words, default=Default.WORDS, help="a number or 'all' (10000)"
    )
    model.add_argument("--method", choices=METHODS, default="svd")
    model.add_argument("--dims", type=int, help="keep only the first singular directions")
    model.add_argument("--top", type=int, default=TOP, help="words in a pole (%(default)s)")
    model.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        help="cosine for joining a cluster (%(default)s)",
    )
    model.add_argument("--stability", action="store_true", help="measure stability too")
    model.add_argument("--member", help="which model in an archive or folder")
    model.add_argument("--frequencies", help="a word list that ranks the model's words")

    app = parser("", "Explore the directions of a word embedding in a browser.", server, trust)
    app.epilog = (
        "Other commands, each with its own --help: rotcore show, rotcore export, rotcore retrain."
    )
    app.add_argument("paths", nargs="*", metavar="FILE_OR_FOLDER", help="models to put on offer")
    show = parser("show", "Print a model's components.", model)
    show.add_argument("-k", type=int, help="one component (default: the first ten)")
    show.add_argument("--json", action="store_true")
    export = parser("export", "Write a model's components or rotated vectors to a file.", model)
    export.add_argument(
        "-o", "--output", type=Path, required=True, help=f"ends in .{', .'.join(EXPORTS)}"
    )
    export.add_argument(
        "--decimal-comma",
        action="store_true",
        help="CSV with semicolons, for Excel where a comma is the decimal mark",
    )
    retrain = parser(
        "retrain", "Train two models that differ in seed, and compare them.", server, text
    )
    retrain.add_argument("corpus", help="a plain-text file")
    retrain.add_argument("--algorithm", choices=ALGORITHMS, default=Training.algorithm)
    retrain.add_argument("--dimensions", type=int, default=Training.dimensions)
    retrain.add_argument("--epochs", type=int, default=Training.epochs)
    retrain.add_argument("--no-serve", action="store_true", help="store the models and stop")
    for command, run in ((app, _serve), (show, _show), (export, _export), (retrain, _retrain)):
        command.set_defaults(run=run)
    return {"": app, "show": show, "export": export, "retrain": retrain}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parsers = _parsers()
    name = argv[0] if argv and argv[0] in parsers else ""
    arguments = parsers[name].parse_args(argv[bool(name) :])
    try:
        arguments.run(arguments)
    except RotcoreError as error:
        _say(f"rotcore: {error}")
        return 1
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _printable(text: str) -> str:
    """A word must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def _say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def _bar(title: str) -> Progress:
    def show(done: float) -> None:
        print(
            f"{title} {done:4.0%}" if done < 1 else " " * (len(title) + 5),
            end="\r",
            file=sys.stderr,
        )

    return show if sys.stderr.isatty() else silent


def _serve(arguments: argparse.Namespace) -> None:
    offered: dict[str, list[Path]] = {}
    for path in map(existing, arguments.paths):
        for name, paths in local.models_at(path).items():
            offered[str(paths[0]) if name in offered else name] = paths
    library = Library(shared=False, offered=offered, trust_pickle=arguments.trust_pickle)
    serve(library, arguments.port, not arguments.no_browser)


def _rotate(arguments: argparse.Namespace) -> Rotation:
    model = load(
        arguments.model,
        arguments.words,
        member=arguments.member,
        encoding=arguments.encoding,
        frequencies=arguments.frequencies,
        trust_pickle=arguments.trust_pickle,
        progress=_bar("Reading"),
    )
    for note in model.notes:
        _say(note)
    return rotate(model, arguments.method, arguments.dims, progress=_bar("Rotating"))


def _show(arguments: argparse.Namespace) -> None:
    rotation = _rotate(arguments)
    numbers = range(min(len(rotation), 10)) if arguments.k is None else [arguments.k]
    components = [rotation.component(k, arguments.top, arguments.threshold) for k in numbers]
    records = [_record(component, arguments.stability) for component in components]
    if arguments.json:
        print(json.dumps(records if arguments.k is None else records[0], indent=2))
        return
    for component, record in zip(components, records, strict=True):
        scores = (
            f"{name} {record[name]:.2f}" for name in ("coherence", "stability") if name in record
        )
        lines = [f"Component {component.k}: {component.title} ({', '.join(scores)})"]
        for mark, pole in zip("-+", component.poles, strict=True):
            lines += [
                f"  {mark} {str(pole) or '(no words)'}",
                *(f"      {label}" for label in pole.labels),
            ]
        encoding = sys.stdout.encoding
        print(
            _printable("\n".join(lines)).encode(encoding, "backslashreplace").decode(encoding),
            end="\n\n",
        )


def _record(component: Component, with_stability: bool) -> dict[str, Any]:
    scores = ["interpretability", "normalized_interpretability", "coherence"] + [
        "stability"
    ] * with_stability
    record: dict[str, Any] = {"k": component.k, "title": component.title}
    record |= {name: float(getattr(component.rotation, name)[component.k]) for name in scores}
    for pole in component.poles:
        record[pole.name] = {
            "words": pole.words,
            "values": pole.values.tolist(),
            "clusters": pole.clusters,
            "labels": [asdict(label) for label in pole.labels],
        }
    return record


def _export(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    kind = output.suffix.lower().lstrip(".")
    if kind not in EXPORTS:
        raise RotcoreError(f"The output's name must end in .{', .'.join(EXPORTS)}.")
    if not output.parent.is_dir():
        raise RotcoreError(f"There is no folder {output.parent}.")
    if output.exists() and output.resolve() == Path(arguments.model).resolve():
        raise RotcoreError(f"{output} is the model itself. Choose another name.")
    rotation = _rotate(arguments)
    about, notes = notebooks.stored_for(
        Library(shared=False), arguments.model, arguments.member, arguments.encoding
    )
    report = Report(
        about,
        rotation,
        [] if EXPORTS[kind].is_vectors else describe(rotation, _bar("Labelling")),
        arguments.top,
        arguments.threshold,
        attach(notes, rotation),
        rotation.stability if arguments.stability else None,
    )
    is_local_csv = kind == "csv" and arguments.decimal_comma
    content = poles_csv(report, decimal_comma=True) if is_local_csv else EXPORTS[kind].write(report)
    unfinished = output.with_name(f".{output.name}.unfinished")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(output)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise RotcoreError(f"Cannot write {output}: {error.strerror}.") from error
    for message in [*(vectors.text_notes(rotation) if kind == "vec" else ()), f"Wrote {output}."]:
        _say(message)


def _retrain(arguments: argparse.Namespace) -> None:
    library = Library(shared=False)
    training = Training(arguments.algorithm, arguments.dimensions, arguments.epochs)
    corpus = formats.File.at(existing(arguments.corpus))
    a, b = uploads.retrain(library, corpus, training, arguments.encoding, _bar("Training"))
    view = f"compare?a={a}&b={b}"
    print(f"Stored both models. Their comparison is at /{view}", flush=True)
    if not arguments.no_serve:
        serve(library, arguments.port, not arguments.no_browser, view)
