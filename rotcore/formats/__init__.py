"""Bytes to Embedding. Finds the model among some files, and the words that go with it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from rotcore.embedding import Embedding
from rotcore.errors import FormatError, MemberError, require_count
from rotcore.formats import archives, naming, npy, safetensors
from rotcore.formats.collect import collect
from rotcore.formats.detect import PICKLE, TRANSFORMER, Format, detect, why_not
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import DEFAULT_WORDS, Options
from rotcore.formats.text import declared_encoding, is_text, opening_lines
from rotcore.formats.word_lists import WordList

__all__ = ["DEFAULT_WORDS", "File", "Options", "find_models", "is_transformer", "read"]


def read(files: Sequence[File], options: Options) -> Embedding:
    """The model in these files. A further list of words beside it ranks it by frequency."""
    if options.words is not None:
        require_count("words", options.words)
    declared_encoding(b"", options.encoding)
    with ExitStack() as resources:
        packed = [file for file in files if archives.recognises(file)]
        loose = [file for file in files if file not in packed]
        everything = loose + [m for file in packed for m in archives.members(file, resources)]
        file, found = _choose(everything, options, bool(packed))
        others = [other for other in everything if other is not file and _is_list(other)]
        reader = found.read
        if found is TRANSFORMER:
            reader = naming.with_tokens(file, others)
            most = options.limits.most_words(safetensors.table(file).dimensions)
            options = replace(options, words=most) if options.whole_table else options
        elif not found.has_words:
            reader, used = naming.with_words(file, found.read, others, options)
            others = [other for other in others if other is not used]
        # A README in an archive is no frequency list.
        lists = [] if found is TRANSFORMER else [f for f in others if f in loose]
        if len(lists) > 1:
            raise FormatError("There are several lists of words. Give one frequency list at most.")
        frequencies = WordList(lists[0], options).frequencies() if lists else None
        model = collect(file, reader, options, frequencies)
        model.by_frequency &= found is not TRANSFORMER
        return model


def find_models(files: Sequence[File], encoding: str | None = None) -> list[tuple[File, Format]]:
    found = [(file, each) for file in files if (each := detect(file, encoding))]
    formats = [each for _, each in found]
    if TRANSFORMER in formats:
        shards = [(file, each) for file, each in found if each is TRANSFORMER]
        return [shard for shard in shards if safetensors.holds_table(shard[0])] or shards[:1]
    # gensim keeps a pickle's large arrays beside it, under its name.
    owners = tuple(f"{file.name}." for file, each in found if each is PICKLE)
    found = [(file, each) for file, each in found if not file.name.startswith(owners)]
    # "word count" lines would pass for vectors of one dimension.
    return [pair for pair in found if len(found) == 1 or not _is_counted_list(*pair)] or found


def is_one_model_twice(names: Sequence[str]) -> bool:
    """NLPL publishes each model as both model.bin and model.txt."""
    return sorted(name.rpartition("/")[2] for name in names) == ["model.bin", "model.txt"]


def is_transformer(files: Sequence[File]) -> bool:
    return any(safetensors.recognises(file, None) for file in files)


def _is_counted_list(file: File, found: Format) -> bool:
    if not is_text(file):
        return False
    if all(re.fullmatch(r"\S+ \d+", line) for line in opening_lines(file, None)):
        return True  # even if the first word is a numeral, and its line looks like a header
    with Stream(file) as stream:
        dimensions = found.read(stream, Options()).dimensions
    has_fractions = re.search(rb"\d\.\d+\s", file.head[:2000])
    return dimensions == 1 or (dimensions == 2 and not has_fractions)


def _is_list(file: File) -> bool:
    if npy.holds_words(file):
        return True
    found = detect(file, None)
    return is_text(file) and (found is None or _is_counted_list(file, found))


def _choose(files: list[File], options: Options, packed: bool) -> tuple[File, Format]:
    names = [file.name for file in files]
    if options.member is not None:
        if options.member not in names:
            raise FormatError(f"There is no {options.member} here, only {', '.join(names)}.")
        files = [files[names.index(options.member)]]
    models = find_models(files, options.encoding)
    if not models:
        if len(files) == 1:
            raise why_not(files[0], options.encoding)
        raise FormatError(f"No file here holds vectors: {', '.join(names[:10]) or 'it is empty'}.")
    if packed and is_one_model_twice([file.name for file, _ in models]):
        return min(models, key=lambda model: model[0].name)
    if len(models) > 1:
        raise MemberError([file.name for file, _ in models])
    return models[0]
