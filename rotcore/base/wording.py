"""Users' words and numbers, as they appear in a sentence."""

import re
import unicodedata
from collections.abc import Sequence

# Letters and signs that draw nothing, though Unicode calls them printable.
BLANKS = "\u2800\u3164\uffa0\u115f\u1160"
JOINERS = "\u200c\u200d"


def visible(text: str) -> str:
    """With a code in place of what would show as nothing, or would turn the text around it."""
    if text.isascii() and text.isprintable() and text.strip():
        return text
    is_blank = all(
        unicodedata.category(character)[0] in "ZM" or _is_hidden(character) for character in text
    )

    def shown(character: str) -> str:
        # Within a word, spaces and joiners do their job unseen.
        has_a_job = character.isspace() or character in JOINERS
        if is_blank or (_is_hidden(character) and not has_a_job):
            return f"‹U+{ord(character):04X}›"
        return character

    return re.sub(r"[^!-~]", lambda match: shown(match[0]), text)


def _is_hidden(character: str) -> bool:
    return character in BLANKS or unicodedata.category(character) in ("Cc", "Cf", "Cs")


def encodable(text: str) -> str:
    """Return the text with "?" for each lone surrogate, which no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str, longest: int = 60) -> str:
    return f"“{visible(shortened(text, longest))}”"


def legible(word: str) -> str:
    """For a list: in quotes, if it would pass for the separators between words."""
    word = visible(word)
    return f"“{word}”" if word.endswith((",", ";")) or ", " in word or "; " in word else word


def some_of(words: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(legible(shortened(word, 60)) for word in words[:most]) or "nothing"
    return f"{shown} and {len(words) - most:,} more" if words[most:] else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def ago(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "just now"
