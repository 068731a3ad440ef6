"""Models on the person's own disk: a file with whatever goes with it, or a folder of them."""

from contextlib import suppress
from pathlib import Path

from rotcore import formats
from rotcore.errors import FormatError, MemberError, RotcoreError
from rotcore.formats import File, archives
from rotcore.formats.detect import PICKLE, TRANSFORMER, Format, detect

WORD_LISTS = ("metadata.tsv", "words.txt", "vocab.txt", "words.npy", "vocab.npy")


def models_at(path: Path) -> dict[str, list[Path]]:
    """By name, the files of each model at a path."""
    if not path.is_dir():
        return {path.name: [path, *_companions(path, detect(File.at(path), None))]}
    files = []
    for each in sorted(path.iterdir()):
        if each.is_file() and archives.is_content(each.name):
            with suppress(RotcoreError):  # a stray file must not hide its neighbours
                file = File.at(each)
                detect(file, None)
                files.append(file)
    found = {file.name: each for file, each in formats.find_models(files)}
    if TRANSFORMER in found.values():
        table = path / next(iter(found))
        return {path.resolve().name: [table, *_companions(table, TRANSFORMER)]}
    if formats.is_one_model_twice(list(found)):
        del found["model.txt"]
    models = {name: [path / name, *_companions(path / name, each)] for name, each in found.items()}
    others = [file.name for file in files if file.name not in found and not _is_about(file)]
    for name, kind in found.items():
        if not kind.has_words and len(models[name]) == 1 and len(others) == 1:
            models[name].append(path / others[0])
    models |= {file.name: [path / file.name] for file in files if archives.recognises(file)}
    if not models:
        raise FormatError(f"No file in the folder {path} holds vectors.")
    return models


def _is_about(file: File) -> bool:
    return file.name.lower().startswith(("readme", "licen", "meta.json", "config"))


def choose(path: Path, member: str | None) -> tuple[list[Path], str | None]:
    """One model's files, and `member` again if it is still to be looked for inside them."""
    models = models_at(path)
    if path.is_dir() and member in models:
        return models[member], None
    if len(models) > 1:
        raise MemberError(list(models))
    return next(iter(models.values())), member


def _companions(path: Path, found: Format | None) -> list[Path]:
    if found is PICKLE:
        return sorted(each for each in path.parent.glob("*.npy") if each.name.startswith(path.name))
    if found is None or found.has_words:
        return []
    stem = path.name.partition(".")[0]
    projector = stem.replace("vectors", "metadata").replace("tensor", "metadata")
    names = [f"{stem}.vocab", f"{stem}.txt", f"{stem}_words.txt", f"{projector}.tsv", *WORD_LISTS]
    beside = [
        path.parent / name for name in (["tokenizer.json"] if found is TRANSFORMER else names)
    ]
    return [each for each in beside if each != path and each.is_file()][:1]
