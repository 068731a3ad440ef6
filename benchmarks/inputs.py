"""Real vectors and text for the benchmarks, made once and kept in benchmarks/data."""

import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import rotcore
from tools.dictionaries import paragraphs

DATA = Path(__file__).parent / "data"
NAVEC = "natasha/data/emb/navec_news_v1_1B_250K_300d_100q.tar"


def kept(name, write):
    """Return the path of a file in benchmarks/data, which `write` makes if it is not there yet."""
    path = DATA / name
    if not path.exists():
        DATA.mkdir(exist_ok=True)
        unfinished = path.with_name(f"unfinished-{name}")
        write(unfinished)
        unfinished.rename(path)
    return path


@cache
def navec():
    """Return the 100,000 most frequent words of Navec news, from its makers' natasha wheel."""

    def fetch(path):
        download = ["download", "--quiet", "--no-deps", "--dest", DATA, "natasha==1.6.0"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        with zipfile.ZipFile(next(DATA.glob("natasha-*.whl"))) as wheel:
            path.write_bytes(wheel.read(NAVEC))

    return rotcore.load(kept("navec.tar", fetch), words=100_000)


def text_file():
    """Return a file like fastText's, with trailing spaces and one odd token in every hundred."""
    odd = ["{}\xa0x", ". . {}", '"{}', "{}\u2028", "#{},"]

    def write(path):
        with path.open("w", encoding="utf-8") as out:
            out.write("100000 300\n")
            for row, (word, vector) in enumerate(zip(navec().words, navec().vectors, strict=True)):
                token = odd[row // 100 % len(odd)].format(word) if row % 100 == 99 else word
                out.write(f"{token} {'%.5f ' * 300 % tuple(vector.tolist())}\n")

    return kept("navec-odd.vec", write)


def plain_text_file():
    """Return `text_file` without the spaces inside tokens, which gensim cannot read."""
    return kept(
        "navec.vec",
        lambda path: path.write_bytes(text_file().read_bytes().replace(b". . ", b"...")),
    )


def csv_file():
    def write(path):
        frame = pd.DataFrame(navec().vectors, navec().words).add_prefix("d")
        frame.to_csv(path, index_label="word", float_format="%.5f")

    return kept("navec.csv", write)


def binary_file(copies=1):
    """Return a binary word2vec file that has Navec's 100,000 rows so many times over."""

    def write(path):
        with path.open("wb") as out:
            out.write(f"{100_000 * copies} 300\n".encode())
            for copy in range(copies):
                for word, vector in zip(navec().words, navec().vectors, strict=True):
                    out.write(f"{word}{copy or ''} ".encode() + vector.tobytes() + b"\n")

    return kept(f"navec-{copies}.bin", write)


@cache
def retrainings(name="gcide"):
    """Return two skip-gram models of a dictionary. It needs Debian's dict-gcide or dict-foldoc."""

    def train(path):
        corpus = kept(
            f"{name}.txt", lambda text: text.write_text("\n".join(paragraphs(name)), "utf-8")
        )
        a, b = rotcore.retrain(corpus, "word2vec", epochs={"gcide": 5, "foldoc": 20}[name])
        np.savez(path, words=a.words, a=a.vectors, b=b.vectors)

    path = kept(f"{name}.npz", train)
    return [rotcore.load(path, member=f"{model}.npy") for model in "ab"]
