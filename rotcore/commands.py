"""What each form of the `rotcore` command does."""

import argparse
import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rotcore import formats
from rotcore.compare.retraining import Training
from rotcore.components import Component
from rotcore.components.descriptions import describe
from rotcore.components.notes import attach
from rotcore.errors import RotcoreError
from rotcore.export import EXPORTS
from rotcore.export.report import Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.launch import serve
from rotcore.library import Library, notebooks, uploads
from rotcore.progress import Progress, silent
from rotcore.rotations import Rotation, rotate
from rotcore.sources import existing, load, local


def _printable(text: str) -> str:
    """A word must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def _bar(title: str) -> Progress:
    def draw(done: float) -> None:
        print(
            f"{title} {done:4.0%}" if done < 1 else " " * (len(title) + 5),
            end="\r",
            file=sys.stderr,
        )

    return draw if sys.stderr.isatty() else silent


def serve_app(arguments: argparse.Namespace) -> None:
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
        say(note)
    return rotate(model, arguments.method, arguments.dims, progress=_bar("Rotating"))


def show(arguments: argparse.Namespace) -> None:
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


def export(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    kind = output.suffix.lower().lstrip(".")
    if kind not in EXPORTS:
        raise RotcoreError(f"The output's name must end in .{', .'.join(EXPORTS)}.")
    if not output.parent.is_dir():
        raise RotcoreError(f"There is no folder {output.parent}.")
    is_path = os.path.exists(arguments.model)  # noqa: PTH110
    read = local.choose(existing(arguments.model), arguments.member)[0] if is_path else []
    read += [existing(arguments.frequencies)] if arguments.frequencies else []
    if output.exists() and any(map(output.samefile, read)):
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
        None if arguments.k is None else [rotation.component(arguments.k).k],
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
    for message in [*EXPORTS[kind].caveats(report), f"Wrote {output}."]:
        say(message)


def retrain(arguments: argparse.Namespace) -> None:
    library = Library(shared=False)
    training = Training(arguments.algorithm, arguments.dimensions, arguments.epochs)
    corpus = formats.File.at(existing(arguments.corpus))
    a, b = uploads.retrain(library, corpus, training, arguments.encoding, _bar("Training"))
    view = f"compare?a={a}&b={b}&k=1"
    print(f"Stored both models. Their comparison is at /{view}", flush=True)
    if not arguments.no_serve:
        serve(library, arguments.port, not arguments.no_browser, view)
