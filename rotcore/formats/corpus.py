"""A plain-text corpus as lower-case tokens, in a stream."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rotcore.base.errors import FormatError, LimitError
from rotcore.base.limits import MB, Limits
from rotcore.base.progress import Progress
from rotcore.formats import archives
from rotcore.formats.files import File, Stream, refuse_stand_in
from rotcore.formats.text import is_text, texts

WORD = r"\w+(?:['-]\w+)*"
WORDS = rf"{WORD}|\n"
WORDS_AND_MARKS = rf"{WORD}|[\p{{P}}\p{{S}}\n]"
BREAK = "\n"
MOST_TYPES = 2_000_000
"""Counting forgets the rarer half of its words on passing so many, so that memory stays bounded."""
LONGEST_UNSPACED = MB // 4
"""So many characters with no space are no word, and waiting for their end could exhaust memory."""


def require_size(file: File, limits: Limits) -> File:
    """Return a corpus or a table of counts with a limit set on its decompressed size.

    Raise if it is too large already, or is only a stand-in for the real file.
    """
    if (file.size or 0) > limits.corpus_mb * MB:
        raise LimitError(f"{file.name} is larger than the limit of {limits.corpus_mb:,} MB.")
    refuse_stand_in(file)
    return replace(file, most_mb=limits.corpus_mb)


class Corpus:
    def __init__(self, file: File, limits: Limits, punctuation: bool) -> None:
        import regex  # unlike re's, its \w includes the vowel signs of Indic scripts

        self.file = require_size(file, limits)
        self._pattern = regex.compile(WORDS_AND_MARKS if punctuation else WORDS)
        self._longest = limits.token_characters
        if archives.recognises(file) or not is_text(file):
            raise FormatError(f"{file.name} is not plain text. Unpack it, or save it as text.")

    def tokens(self, progress: Progress) -> Iterator[list[str]]:
        """Yield the tokens in runs, with BREAK at the end of each line, however long that is."""
        rest = ""
        with Stream(self.file) as stream:
            for piece in texts(stream):
                text = rest + piece
                end = max(map(text.rfind, " \t\r\n")) + 1
                rest = text[end:]
                if len(rest) > LONGEST_UNSPACED:
                    raise LimitError(f"{self.file.name} has no spaces between its words.")
                yield self._split(text[:end])
                progress(stream.done)
        yield self._split(rest)

    def _split(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", text.lower()).replace("\r", BREAK).replace("’", "'")
        tokens: list[str] = self._pattern.findall(re.sub("[\xad\ufeff]", "", text))
        return tokens

    def frequencies(self, progress: Progress) -> Counter[str]:
        """Return how often each token occurs, without line breaks and tokens that are too long."""
        counts: Counter[str] = Counter()
        for tokens in self.tokens(progress):
            counts.update(tokens)
            if len(counts) > MOST_TYPES:
                counts = Counter(dict(counts.most_common(MOST_TYPES // 2)))
        for token in [token for token in counts if token == BREAK or len(token) > self._longest]:
            del counts[token]
        return counts
