"""gensim's own .model and .kv files. They are pickles, which can run code."""

import re

import numpy as np

from rotcore.base.arrays import blocks
from rotcore.base.errors import FormatError
from rotcore.formats.files import SIGNATURE_BYTES, File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows


def recognises(file: File) -> bool:
    return is_pickle(file) and b"gensim" in file.head[:SIGNATURE_BYTES]


def is_pickle(file: File) -> bool:
    return bool(re.match(rb"\x80[\x02-\x05][\x95c(\]}]", file.head))


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    if not (options.trust_pickle and file.path):
        raise FormatError(
            f"{file.name} is a pickle, which can run code when it is opened. If you trust it, save "
            "its vectors with gensim's save_word2vec_format, and open that file.",
            in_python="Or open this one from its path, with trust_pickle=True.",
            as_command="Or add --trust-pickle.",
        )
    from gensim.utils import SaveLoad

    with blaming(file, "a gensim model"):
        model = SaveLoad.load(str(file.path))
        keyed = getattr(model, "wv", model)
        tokens = [str(key) for key in keyed.index_to_key]
        vectors = np.asarray(keyed.vectors, np.float32)[: len(tokens)]
        counts = np.asarray(keyed.expandos.get("count", np.zeros(len(tokens))))[: len(tokens)]
    # For vectors that came without counts, gensim invents some that fall in equal steps. Those
    # say nothing about frequency.
    is_counted = len(np.unique(np.diff(counts))) > 1
    order = np.argsort(-counts, kind="stable") if is_counted else np.arange(len(tokens))
    batches = (
        Batch([tokens[row] for row in order[block]], vectors[order[block]], list(order[block] + 1))
        for block in blocks(*vectors.shape)
    )
    return Rows(vectors.shape[1], batches, len(tokens), ranked=is_counted)
