"""Rebuild the built-in pair of retrainings and the built-in bigrams.

apt-get install dict-wn
python -m tools.build_wordnet_samples
"""

import tempfile
from pathlib import Path

import numpy as np

import rotcore
from rotcore.sources.samples import BIGRAMS, DATA, RETRAINED_PAIR
from tools.dictionaries import wordnet_glosses

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "glosses.txt")
        corpus.write_text("\n".join(wordnet_glosses(with_headwords=True)), encoding="utf-8")
        pair = rotcore.retrain(corpus, "word2vec", words=10_000, epochs=10)
        corpus.write_text("\n".join(wordnet_glosses()), encoding="utf-8")
        counts = rotcore.count_bigrams(corpus, words=2000)
    for name, model in zip(RETRAINED_PAIR, pair, strict=True):
        vectors = model.vectors.astype(np.float16)
        np.savez_compressed(DATA / f"{name}.npz", words=model.words, vectors=vectors)
    cells = counts.matrix.tocoo()
    np.savez_compressed(
        DATA / f"{BIGRAMS.name}.npz",
        rows=counts.rows,
        columns=counts.columns,
        places=np.array(cells.coords, np.uint16),
        values=cells.data.astype(np.uint32),
    )
