"""Rebuild rotcore/naming/data/languages from WordNet 3.0 and the Wiktionary word lists.

python -m tools.build_lexicon WordNet-3.0/dict omw-data/wns/wikt

The lists are in https://github.com/omwn/omw-data. They need Princeton's own files: Debian's
wordnet-base numbers its verbs and adjectives differently. Run this after changing a concept.
"""

import argparse
import lzma
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

import rotcore
from rotcore.base.arrays import unit_rows
from rotcore.naming.concepts import concepts
from rotcore.naming.lexicon import LANGUAGES, RUSSIAN, normal
from rotcore.naming.russian import romanised

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
KINDS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
"""The part of speech for each synset type in a WordNet sense key."""
PROBE_WORDS = 200
"""How many everyday words of each language are kept, by which a model's language is told."""
MOST_GLOSSES = 4
"""The most English glosses that are kept for a lemma."""
COGNATE = 0.75
"""An English word spelled this much like the romanised lemma is probably its translation."""
FAMILIAR = 3
"""A gloss that disagrees with the concepts is dropped, unless it has this many votes."""
NEAR_BEST_SENSE = 0.05
"""A word's senses that score within this of its best one also count for the concept."""


@dataclass
class Synset:
    lemmas: list[str]
    definition: str
    broader: list[str]
    uses: Counter[str] = field(default_factory=Counter)
    """Each lemma's count in SemCor, with a little added for an earlier sense to break ties."""


def read_wordnet(folder):
    """Return WordNet's synsets, by their offset and part of speech."""
    synsets = {}
    for letter, part in PARTS.items():
        for line in (folder / f"data.{part}").read_text().splitlines():
            if not line.startswith(" "):
                head, _, gloss = line.partition(" | ")
                fields = head.split()
                words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                synsets[f"{fields[0]}-{letter}"] = Synset(
                    [re.sub(r"\(.*", "", word) for word in words],
                    gloss.partition('"')[0],
                    ["-".join(link) for link in re.findall(r"(?:@i?|;c) (\d{8}) ([nv])", head)],
                )
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, sense, count = line.split()
        lemma, _, kind = key.partition("%")
        synsets[f"{offset}-{KINDS[kind[0]]}"].uses[lemma] = int(count) + 0.5 / int(sense)
    return synsets


def read_list(path):
    """Return the synsets of each one-word lemma in a Wiktionary list."""
    senses = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        fields = line.split("\t")
        if len(fields) == 3 and re.fullmatch(r"[^\s\d()\[\]/,;.]+", fields[2]):
            senses[normal(fields[2].strip("-"))].append(fields[0])
    senses.pop("", None)
    return senses


def english_rows(synsets):
    """Yield each English lemma with its uses by part of speech, where p is a proper name."""
    uses = defaultdict(Counter)
    for name, synset in synsets.items():
        for lemma in filter(str.isalpha, synset.lemmas):
            is_proper = name[-1] == "n" and lemma[0].isupper()
            uses[lemma.lower()]["p" if is_proper else name[-1]] += synset.uses[lemma.lower()]
    for lemma, parts in sorted(uses.items()):
        yield [lemma, " ".join(f"{part}{count:.3g}" for part, count in sorted(parts.items()))]


def irregular_rows(folder):
    """Yield each irregular form, after the letter of its part of speech, with its lemma."""
    for letter, part in PARTS.items():
        for line in (folder / f"{part}.exc").read_text().splitlines():
            form, *lemmas = line.split()
            if form.isalpha():
                yield [letter + form, lemmas[-1 if letter == "v" else 0]]


def concepts_by_synset(synsets):
    """Return the names of the concepts that each synset belongs to.

    A concept's word is taken in the senses whose definitions are nearest to its other words.
    """
    model = rotcore.load("spacy-en-10k")
    vectors = unit_rows(model.unit(slice(None)) - model.mean)

    def direction(words, without):
        rows = {model.index.get(word.lower(), 0) for word in words if word.lower() != without}
        # The commonest words say nothing of a topic. Unknown ones got row 0, so they go too.
        return unit_rows(vectors[[row for row in rows if row > 150]].sum(axis=0))

    senses = defaultdict(list)
    for name, synset in synsets.items():
        for lemma in synset.lemmas:
            senses[lemma].append(name)

    def likeness(name, word, topic):
        synset = synsets[name]
        around = [synset, *(synsets[broader] for broader in synset.broader)]
        words = [part for each in around for lemma in each.lemmas for part in lemma.split("_")]
        described = direction(words + re.findall(r"\w+", synset.definition), word.lower())
        return described @ topic + 0.04 * np.log1p(synset.uses[word.lower()])

    found = defaultdict(set)
    for concept in concepts():
        for word in () if concept.is_literal else concept.words("en"):
            topic = direction(concept.words("en"), word.lower())
            scores = {name: likeness(name, word, topic) for name in senses[word]}
            for name, score in scores.items():
                if score >= max(scores.values()) - NEAR_BEST_SENSE:
                    found[name].add(concept.name)
    return found


def glosses(word, names, synsets, english, listed_beside):
    """Return the English entries that a lemma's senses were translated from, commonest first."""
    votes = Counter()
    for name in names:
        synset = synsets[name]
        for place, lemma in enumerate(synset.lemmas):
            was_translated = name in english.get(lemma.lower(), ())
            weight = (1 if was_translated else 0.3) * (4 if lemma in listed_beside else 1)
            if SequenceMatcher(None, romanised(word).lower(), lemma.lower()).ratio() >= COGNATE:
                weight *= 4
            votes[lemma] += weight * (0.5 + synset.uses[lemma.lower()]) ** 0.7 / (1 + 0.3 * place)
    best = [lemma.replace("_", " ") for lemma, _ in votes.most_common() if not lemma.isdigit()]
    # A word that a concept lists has a known sense. Wiktionary may have only an odd one.
    if listed_beside and listed_beside.isdisjoint(best) and max(votes.values()) < FAMILIAR:
        return ""
    return "|".join(best[:MOST_GLOSSES])


def write(name, rows):
    text = "".join("\t".join(row) + "\n" for row in rows)
    (LANGUAGES / f"{name}.tsv.xz").write_bytes(lzma.compress(text.encode()))


def build(wordnet, lists):
    synsets = read_wordnet(wordnet)
    languages = {path.stem[-3:]: read_list(path) for path in sorted(lists.glob("wn-wikt-*.tab"))}
    by_synset = concepts_by_synset(synsets)
    beside = defaultdict(set)
    for concept in concepts():
        for word in concept.words("ru"):
            beside[normal(word)].update(concept.words("en"))
    LANGUAGES.mkdir(exist_ok=True)
    write("eng", english_rows(synsets))
    write("eng-irregular", irregular_rows(wordnet))
    for code, senses in languages.items():
        if code != "eng":
            rows = (
                [
                    lemma,
                    glosses(
                        lemma,
                        names,
                        synsets,
                        languages["eng"],
                        beside[lemma] if code == RUSSIAN else set(),
                    ),
                    *sorted(set().union(*(by_synset[name] for name in names))),
                ]
                for lemma, names in sorted(senses.items())
            )
            write(code, rows)

    def everyday(senses):
        """Return a language's most used nouns and adjectives.

        Verbs are left out, since a model may lack their dictionary form.
        """
        uses = {
            lemma: max(synsets[name].uses.total() * (name[-1] in "na") for name in names)
            for lemma, names in senses.items()
            if len(lemma) > 3 or not lemma.isascii()
        }
        return sorted(uses, key=lambda lemma: (-uses[lemma], lemma))[:PROBE_WORDS]

    write("probes", ([code, *everyday(senses)] for code, senses in languages.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the lexicon.")
    parser.add_argument("wordnet", type=Path, help="WordNet 3.0's dict folder")
    parser.add_argument("lists", type=Path, help="the folder of wn-wikt-*.tab")
    arguments = parser.parse_args()
    build(arguments.wordnet, arguments.lists)
