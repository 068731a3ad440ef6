"""The published models, with an entry for each. tools/check_catalogue.py tries their addresses."""

from collections.abc import Iterator
from dataclasses import dataclass

from rotcore.base.limits import MB
from rotcore.sources.samples import DATA
from rotcore.sources.source import About

TEXT, PACKED_TEXT, BINARY = 8.8, 3.5, 4.1
"""Roughly the bytes that one value takes in a download, by the kind of file."""

FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext"
NAVEC = "https://storage.yandexcloud.net/natasha-navec/packs"
BANKING = "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data"
TEXTS_TO_TRY = "banking77"
RDT = "http://panchenko.me/data/dsl-backup/w2v-ru"
RUSVECTORES = "RusVectōrēs, by Kutuzov and Kuzmenko"
UNSTATED = "see the publisher"
ASSUMED_WORDS = 2_000_000
"""The size that is assumed for a model whose entry gives none, to estimate its download."""


@dataclass(frozen=True, kw_only=True)
class Entry(About):
    """A published model, with its address and what is known of its size."""

    url: str
    dimensions: int = 300
    value_bytes: float = BINARY
    words: int | None = None
    member: str | None = None
    whole_bytes: int | None = None
    """The size of a file that cannot be read in part, and so is always fetched whole."""
    encoder: str | None = None
    """The encoder to use for texts that are published without vectors."""

    def download_bytes(self, words: int | None) -> int:
        """Return roughly how many bytes must be fetched for so many words, or for all if None."""
        most = self.words or ASSUMED_WORDS
        return self.whole_bytes or int(
            min(words or most, most) * self.dimensions * self.value_bytes
        )


def _gensim_data(name: str) -> str:
    return f"https://github.com/RaRe-Technologies/gensim-data/releases/download/{name}/{name}.gz"


def _russian() -> Iterator[Entry]:
    yield Entry(
        "rusvectores-ruscorpora-2017",
        "RusVectōrēs National Corpus 2017",
        RUSVECTORES,
        "CC BY 4.0",
        "Russian",
        url=_gensim_data("word2vec-ruscorpora-300"),
        words=184_973,
    )
    yield Entry(
        "rusvectores-web-2017",
        "RusVectōrēs web 2017",
        RUSVECTORES,
        UNSTATED,
        "Russian",
        url="https://rusvectores.org/static/models/web_upos_cbow_300_20_2017.bin.gz",
    )
    for number, name, title in (
        (180, "ruscorpora-2019", "National Corpus 2019"),
        (182, "ruwikiruscorpora-2019", "National Corpus and Wikipedia 2019"),
        (220, "ruwikiruscorpora-2021", "National Corpus and Wikipedia 2021"),
        (184, "news-2019", "news 2019"),
        (185, "taiga-2019", "Taiga 2019"),
    ):
        yield Entry(
            f"rusvectores-{name}",
            f"RusVectōrēs {title}",
            RUSVECTORES,
            UNSTATED,
            "Russian",
            url=f"https://vectors.nlpl.eu/repository/20/{number}.zip",
            member="model.bin",
        )
    for dimensions, settings, words in (
        (100, "it1-min100", 1_200_000),
        (500, "it3-min5", 7_000_000),
    ):
        yield Entry(
            f"rdt-{dimensions}",
            f"Russian Distributional Thesaurus, {dimensions}-d",
            "Panchenko, Arefyev, Ustalov and others",
            UNSTATED,
            "Russian",
            url=f"{RDT}/all.norm-sz{dimensions}-w10-cb0-{settings}.w2v",
            dimensions=dimensions,
            words=words,
        )
    for name, title, pack, words, size in (
        ("news", "news", "1B_250K", 250_000, 26),
        ("hudlit", "fiction", "12B_500K", 500_000, 51),
    ):
        yield Entry(
            f"navec-{name}",
            f"Navec {title}",
            "The Natasha project",
            "MIT",
            "Russian",
            url=f"{NAVEC}/navec_{name}_v1_{pack}_300d_100q.tar",
            words=words,
            whole_bytes=size * MB,
        )


def _english() -> Iterator[Entry]:
    for corpus, title, words, sizes in (
        ("wiki-gigaword", "Wikipedia and Gigaword", 400_000, (50, 100, 200, 300)),
        ("twitter", "Twitter", 1_193_514, (25, 50, 100, 200)),
    ):
        for dimensions in sizes:
            name = f"glove-{corpus}-{dimensions}"
            yield Entry(
                name,
                f"GloVe {title}, {dimensions}-d",
                "Pennington, Socher and Manning",
                "PDDL",
                "English",
                url=_gensim_data(name),
                dimensions=dimensions,
                value_bytes=PACKED_TEXT,
                words=words,
            )
    name = "word2vec-google-news-300"
    yield Entry(
        name,
        "Google News",
        "Mikolov and others",
        "none stated",
        "English",
        url=_gensim_data(name),
        words=3_000_000,
    )


def _fasttext() -> Iterator[Entry]:
    for line in (DATA / "fasttext-languages.tsv").read_text(encoding="utf-8").splitlines():
        code, language = line.split("\t")
        yield Entry(
            f"fasttext-wiki-{code}",
            f"fastText Wikipedia, {language}",
            "Bojanowski, Grave, Joulin and Mikolov",
            "CC BY-SA 3.0",
            language,
            url=f"{FASTTEXT}/vectors-wiki/wiki.{code}.vec",
            value_bytes=TEXT,
        )
        yield Entry(
            f"fasttext-cc-{code}",
            f"fastText Common Crawl, {language}",
            "Grave, Bojanowski, Gupta, Joulin and Mikolov",
            "CC BY-SA 3.0",
            language,
            url=f"{FASTTEXT}/vectors-crawl/cc.{code}.300.vec.gz",
            value_bytes=PACKED_TEXT,
        )


def _texts() -> Iterator[Entry]:
    for name, split, texts, size in (
        (TEXTS_TO_TRY, "test", 3080, 240_000),
        ("banking77-train", "train", 10_003, 840_000),
    ):
        yield Entry(
            name,
            "Banking77" if split == "test" else "Banking77, training part",
            f"{texts:,} customer messages, labelled by Casanueva et al. at PolyAI",
            "CC BY 4.0",
            "English",
            url=f"{BANKING}/{split}.csv",
            dimensions=384,
            words=texts,
            whole_bytes=size,
            encoder="minilm",
        )


CATALOGUE = {entry.name: entry for entry in (*_texts(), *_fasttext(), *_russian(), *_english())}
