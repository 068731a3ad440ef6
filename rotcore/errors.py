"""The errors that a user can cause. Each message names the cause and what to do."""

from collections.abc import Sequence


class RotcoreError(Exception):
    """Base of every error that a user can cause."""


class FormatError(RotcoreError):
    """A file is not what it should be."""


class CompanionError(FormatError):
    """A file is one half of a model, and the other half is missing."""


class LimitError(RotcoreError):
    """Input is past a stated limit."""


class DownloadError(RotcoreError):
    """A published model could not be fetched."""


class GoneError(RotcoreError):
    """A link names an upload that the store does not hold."""


class WordOrderError(RotcoreError):
    """A file in alphabetical order was about to be cut as if it were in frequency order."""


class MemberError(RotcoreError):
    """An archive or folder holds several models, and none was chosen."""

    def __init__(self, members: Sequence[str]) -> None:
        super().__init__(
            f"There are {len(members)} models here: {', '.join(members)}. "
            "Choose one with member= or --member."
        )
        self.members = list(members)


def require_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a setting that is not a whole number from `least` up."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise RotcoreError(f"{name} must be a whole number from {least}, not {value!r}.")


def require_type(value: object, kind: type, maker: str) -> None:
    if not isinstance(value, kind):
        raise RotcoreError(
            f"Expected {kind.__name__}, as from {maker}, not {type(value).__name__}."
        )


def quoted(text: str) -> str:
    """A user's text for a message: short, and with broken bytes made printable."""
    text = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return f"“{text[:60]}{'…' * (len(text) > 60)}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
