"""Keeping the names inside an upload from those who have only its link.

On a shared server, files are stored as "file 1" and "file 2". But the names of an archive's members
and of a workbook's sheets are part of the bytes, and readers put them into their messages.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from rotcore.base.errors import RotcoreError
from rotcore.formats import File, archives

SHEET_LISTING = re.compile(r"( of these)?: \d+ “.*”", re.DOTALL)
"""It finds the list in a remark such as: Read only sheet 1 of these: 1 “Words”, 2 “Salaries”."""


def without_members(text: str, files: Sequence[File]) -> str:
    """Return the text without the names of any archive's members, or of their folders."""
    names: set[str] = set()
    with ExitStack() as resources, suppress(RotcoreError):
        members = [each.name for each in archives.unpacked(files, resources) if each not in files]
        names = {*members, *(repr(name)[1:-1] for name in members)}  # zipfile's errors use repr
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)({longest_first})(?!\w)", "The packed file", text) if names else text


def without_sheets(text: str) -> str:
    """Return the text without its list of a workbook's sheets."""
    return SHEET_LISTING.sub("", text)
