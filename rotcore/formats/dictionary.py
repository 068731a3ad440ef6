"""A bilingual dictionary: two columns, or two words on a line, as in MUSE."""

from rotcore.base.errors import FormatError
from rotcore.base.limits import Limits
from rotcore.formats.files import File, refuse_stand_in
from rotcore.formats.numbers import NUMBER
from rotcore.formats.reading import Reading
from rotcore.formats.table import is_table, open_table


def read_dictionary(file: File, limits: Limits) -> list[tuple[str, str]]:
    """Return each word with its translation, passing over any columns of numbers.

    A header is read as one more pair. That does no harm, since no model has its words.
    """
    refuse_stand_in(file)
    entries, rows = [], 0
    for cells in open_table(file, Reading()).rows() if is_table(file) else ():
        rows += 1
        limits.check_names(rows)
        words = [cell for cell in map(str.strip, cells) if cell and not NUMBER.fullmatch(cell)]
        if len(cells) == 1 and words:
            words = [word for word in words[0].split() if not NUMBER.fullmatch(word)]
            words = words if len(words) == 2 else []
        if len(words) > 1:
            entries.append((words[0], words[1]))
    if 2 * len(entries) <= rows or not entries:
        raise FormatError(
            f"{file.name} is not a dictionary. Each line needs a word and its translation."
        )
    return entries
