"""The built-in samples. data/LICENSES.md has their licences in full."""

from dataclasses import dataclass
from pathlib import Path

from rotcore import formats
from rotcore.formats import File, Options
from rotcore.models.embedding import Embedding
from rotcore.sources.source import About, Source

DATA = Path(__file__).parent / "data"
DEFAULT_MODEL = "spacy-en-10k"
RETRAINED_PAIR = ("wordnet-seed-1", "wordnet-seed-2")
VOCABULARY = 1000
"""How many of a corpus's commonest words have their bigrams counted, by default."""
WORDNET = "the glosses of WordNet 3.0, © 2006 Princeton University"
WORDNET_LICENCE = "WordNet 3.0 licence"

_MODELS = (
    About(
        DEFAULT_MODEL,
        "spaCy English",
        "The 10,000 most frequent words of GloVe Common Crawl 840B, by Pennington, Socher and "
        "Manning, taken from spaCy's en_core_web_lg and ranked by wordfreq",
        "PDDL",
        "English",
    ),
    About(
        "navec-news-10k",
        "Navec news",
        "The 10,000 most frequent words of Navec news, by the Natasha project",
        "MIT",
        "Russian",
    ),
    *(
        About(
            name, f"WordNet, seed {name[-1]}", f"Skip-gram on {WORDNET}", WORDNET_LICENCE, "English"
        )
        for name in RETRAINED_PAIR
    ),
)
SAMPLES = {about.name: about for about in _MODELS}
BIGRAMS = About(
    "wordnet-bigrams", "WordNet's glosses", f"Word pairs in {WORDNET}", WORDNET_LICENCE, "English"
)


@dataclass(frozen=True)
class Sample(Source):
    @property
    def path(self) -> Path:
        return DATA / f"{self.about.name}.npz"

    def read(self, options: Options) -> Embedding:
        return Embedding.of(formats.read([File.at(self.path)], options))
