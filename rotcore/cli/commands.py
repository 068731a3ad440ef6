"""What each form of the `rotcore` command does."""

import argparse
import json
import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rotcore import launch, questions, sources
from rotcore.comparison.retraining import Training
from rotcore.components import Component, annotations
from rotcore.components.clusters import usual_threshold
from rotcore.errors import RotcoreError
from rotcore.export import EXPORTS, tables
from rotcore.export.report import Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.formats import File
from rotcore.naming.overview import survey
from rotcore.progress import Progress, silent
from rotcore.questions.targets import CATEGORIES
from rotcore.reading import TITLES, Reading, written
from rotcore.rotations import Rotation, chance, rotate
from rotcore.rotations.dimensions import AUTO, choose
from rotcore.rotations.methods import METHODS
from rotcore.sources import intake, local
from rotcore.sources.source import Source
from rotcore.sources.uploaded import Files, Sent, Uploaded
from rotcore.store import Store, disk
from rotcore.store.modes import OWN, OWNER
from rotcore.wording import counted, quoted

SHOWN_FINDINGS = 40


def _printable(text: str) -> str:
    """A word must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def _print(lines: list[str]) -> None:
    encoding = sys.stdout.encoding
    print(_printable("\n".join(lines)).encode(encoding, "backslashreplace").decode(encoding))


def _bar(title: str) -> Progress:
    def draw(done: float) -> None:
        print(
            f"{title} {done:4.0%}" if done < 1 else " " * (len(title) + 5),
            end="\r",
            file=sys.stderr,
        )

    return draw if sys.stderr.isatty() else silent


def serve_app(arguments: argparse.Namespace) -> None:
    store = Store(OWN, arguments.trust_pickle)
    names = [name for name in arguments.paths if sources.by_name(store, name)]
    paths = [local.existing(each) for each in arguments.paths if each not in names]
    launched = launch.Launched(store, local.models_among(paths), names)
    launch.serve(launched, arguments.port, not arguments.no_browser)


def _model(arguments: argparse.Namespace) -> Any:
    return arguments.model if arguments.model[1:] else arguments.model[0]


def _rotate(arguments: argparse.Namespace, wants_topics: bool) -> Rotation:
    readings: dict[str, Any] = {
        key: Reading.of(dict(part.partition("=")[::2] for part in getattr(arguments, key)))
        for key in TITLES
    }
    model = sources.load(
        _model(arguments),
        arguments.words,
        encoder=arguments.encoder,
        text=arguments.text,
        member=arguments.member,
        encoding=arguments.encoding,
        frequencies=arguments.frequencies,
        trust_pickle=arguments.trust_pickle,
        progress=_bar("Reading"),
        **readings,
    )
    for key, reading in model.readings.items():
        parts = (f"{part}={written(value)}" for part, value in reading.parts.items())
        say(f"Read {TITLES[key]} with {' '.join(parts)}.")
    for note in model.notes:
        say(note)
    method = arguments.method or ("ica" if wants_topics else "svd")
    dims, reason = arguments.dims, ""
    if dims == AUTO:
        choice = choose(model, METHODS[method], _bar("Choosing the dimensions"))
        dims, reason = choice.dims, choice.reason
    rotation = rotate(model, method, dims, progress=_bar("Rotating"))
    if dims and reason:
        say(f"{rotation.kept} {reason}")
    return rotation


def show(arguments: argparse.Namespace) -> None:
    rotation = _rotate(arguments, arguments.find is not None)
    numbers: Sequence[int] = range(min(len(rotation), 10)) if arguments.k is None else [arguments.k]
    if arguments.find is not None and not (numbers := rotation.find(arguments.find)):
        say(f"No component is about {quoted(arguments.find)}.")
    components = [rotation.component(k, arguments.top, arguments.threshold) for k in numbers]
    records = [_record(component, arguments.stability) for component in components]
    if arguments.json:
        print(json.dumps(records if arguments.k is None else records[0], indent=2))
        return
    by_chance = chance(rotation.model)["coherence"]
    for component, record in zip(components, records, strict=True):
        scores = [f"coherence {record['coherence']:.2f}", f"by chance {by_chance:.2f}"]
        if arguments.stability:
            scores.append(f"stability {record['stability']:.2f}")
            scores += ["stable"] if record["is_stable"] else []
        lines = [f"Component {component.k}: {component.title} ({', '.join(scores)})"]
        for mark, pole in zip("-+", component.poles, strict=True):
            words = f"(noise) {pole}" if pole.is_noise else str(pole)
            lines += [
                f"  {mark} {words if pole.words else '(no words)'}",
                *(f"      {label}" for label in pole.labels),
            ]
        _print([*lines, ""])


def _record(component: Component, with_stability: bool) -> dict[str, Any]:
    scores = ["interpretability", "normalized_interpretability", "coherence"]
    scores += ["stability"] if with_stability else []
    record: dict[str, Any] = {"k": component.k, "title": component.title}
    record |= {name: getattr(component, name) for name in ("name", "theme", "evidence", "is_noise")}
    if with_stability:
        record["is_stable"] = bool(component.rotation.is_stable[component.k])
    record |= {name: float(getattr(component.rotation, name)[component.k]) for name in scores}
    for pole in component.poles:
        record[pole.name] = {
            "words": pole.words,
            "values": pole.values.tolist(),
            "clusters": pole.clusters,
            "is_noise": pole.is_noise,
            "keywords": pole.keywords,
            "labels": [asdict(label) for label in pole.labels],
        }
    return record


def export(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    store = Store(OWN)
    source = _as_in_the_app(store, arguments)
    kind = _kind_of_output(output, EXPORTS, source)
    rotation = _rotate(arguments, kind == "svg" and arguments.k is None and not arguments.pick)
    written, fault = store.annotations.read(source.annotations_key)
    shown = arguments.pick if arguments.k is None else [arguments.k]
    report = Report(
        source.about,
        rotation,
        lambda: survey(rotation, _bar("Naming")),
        arguments.top,
        usual_threshold(rotation.model) if arguments.threshold is None else arguments.threshold,
        annotations.by_component(written, annotations.places(written, rotation)),
        rotation.refits if arguments.stability else None,
        shown and [rotation.component(k).k for k in shown],
        is_picked=bool(arguments.pick),
    )
    is_local_csv = kind == "csv" and arguments.decimal_comma
    content = poles_csv(report, decimal_comma=True) if is_local_csv else EXPORTS[kind].write(report)
    for message in filter(None, [fault, *EXPORTS[kind].caveats(report)]):
        say(message)
    _write(output, content)


def explain(arguments: argparse.Namespace) -> None:
    writers = {"csv": tables.csv, "parquet": tables.parquet}
    source = _as_in_the_app(Store(OWN), arguments)
    kind = arguments.output and _kind_of_output(arguments.output, writers, source)
    rotation = _rotate(arguments, wants_topics=True)
    found = questions.explain(rotation, arguments.by, kind=arguments.kind, progress=_bar("Testing"))
    titles = [[each.towards(-1), each.towards(1)] for each in rotation.descriptions]
    lines = [f"{quoted(arguments.by)} as {found.target.kind}: {found.together}.", *found.notes]
    effect = "d" if found.target.kind == CATEGORIES else "r"
    for each in found.findings[:SHOWN_FINDINGS]:
        component = f"{each.k}: {titles[each.k][each.side]}"
        lines.append(
            f"{found.groups[each.group]}: {each.shape}, {effect} {each.effect:.2f}, p "
            f"{each.p:.1g}, on {component}"
        )
    lines.append(f"{counted(len(found.findings), 'finding')} in all.")
    lines += [f"No component captures: {', '.join(found.uncaptured)}."] if found.uncaptured else []
    _print(lines)
    if kind:
        _write(arguments.output, writers[kind](tables.findings(found, titles)))


def _kind_of_output(output: Path, kinds: Collection[str], source: Source) -> str:
    fitting = [kind for kind in kinds if output.name.lower().endswith(f".{kind}")]
    if not fitting:
        raise RotcoreError(f"The output's name must end in .{', .'.join(kinds)}.")
    if not output.parent.is_dir():
        raise RotcoreError(f"There is no folder {output.parent}.")
    read = source.files.upload.paths if isinstance(source, Uploaded) else []
    if output.exists() and any(map(output.samefile, read)):
        raise RotcoreError(f"{output} is the model itself. Choose another name.")
    return max(fitting, key=len)


def _write(output: Path, content: bytes) -> None:
    try:
        with disk.whole(output) as unfinished:
            unfinished.write_bytes(content)
    except OSError as error:
        raise RotcoreError(f"Cannot write {output}: {error.strerror}.") from error
    say(f"Wrote {output}.")


def _as_in_the_app(store: Store, arguments: argparse.Namespace) -> Source:
    if named := sources.by_name(store, _model(arguments)):
        return named.pinned()
    paths, member = local.choose(_model(arguments), arguments.member)
    paths += [local.existing(arguments.frequencies)] if arguments.frequencies else []
    sent = Sent("model", list(map(File.at, paths)), member, arguments.encoding, paths=paths)
    files = Files.unstored(store, sent, OWNER)
    return Uploaded(store, files.about, files)


def retrain(arguments: argparse.Namespace) -> None:
    store = Store(OWN)
    training = Training(arguments.algorithm, arguments.dimensions, arguments.epochs)
    corpus = File.at(local.existing(arguments.corpus), encoding=arguments.encoding)
    a, b = intake.retrain(store, corpus, training, OWNER, _bar("Training"))
    view = f"compare?a={a}&b={b}&k=1"
    print(f"Stored both models. Their comparison is at /{view}", flush=True)
    if not arguments.no_serve:
        launch.serve(launch.Launched(store), arguments.port, not arguments.no_browser, view)
