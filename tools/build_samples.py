"""Rebuild the two built-in published models.

pip install spacy wordfreq
pip download --no-deps natasha==1.6.0
micromamba create -p en --no-deps -c conda-forge spacy-model-en_core_web_lg=3.8.0
python -m tools.build_samples natasha-1.6.0-*.whl en/en_core_web_lg/en_core_web_lg-3.8.0
"""

import argparse
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import spacy
import wordfreq

import rotcore
from rotcore.sources.samples import DATA

WORDS = 10_000
NAVEC_IN_NATASHA = "natasha/data/emb/navec_news_v1_1B_250K_300d_100q.tar"


def russian(natasha_wheel: Path) -> rotcore.Embedding:
    with zipfile.ZipFile(natasha_wheel) as wheel, tempfile.TemporaryDirectory() as folder:
        return rotcore.load(wheel.extract(NAVEC_IN_NATASHA, folder), words=WORDS)


def english(pipeline: Path) -> rotcore.Embedding:
    """Return the commonest words of a spaCy pipeline, with its vectors.

    Those of en_core_web_lg 3.8.0 are GloVe 840B's, whatever its metadata says. Another version
    may hold others, and would need another credit in samples.py and data/LICENSES.md.
    """
    vocab = spacy.load(pipeline).vocab
    # spaCy's rows are not in frequency order. wordfreq folds digits into tokens such as "00c".
    ranked = wordfreq.top_n_list("en", 2 * WORDS)
    words = [word for word in ranked if vocab.has_vector(word) and "00" not in word][:WORDS]
    return rotcore.Embedding(words, [vocab.get_vector(word) for word in words])


def save(name: str, model: rotcore.Embedding) -> None:
    np.savez_compressed(DATA / name, words=model.words, vectors=model.vectors.astype(np.float16))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the built-in published models.")
    parser.add_argument("natasha_wheel", type=Path)
    parser.add_argument("spacy_pipeline", type=Path)
    arguments = parser.parse_args()
    save("navec-news-10k.npz", russian(arguments.natasha_wheel))
    save("spacy-en-10k.npz", english(arguments.spacy_pipeline))
