"""Try the catalogue's real addresses, by reading the first hundred words of each.

python -m tools.check_catalogue [PART_OF_A_NAME ...]
"""

import sys

from rotcore import Embedding, RotcoreError, formats
from rotcore.sources import remote
from rotcore.sources.catalogue import CATALOGUE


def check(parts: list[str]) -> int:
    """Try each entry whose name has one of `parts`, or all of them, and return how many failed."""
    failures = 0
    for name, entry in CATALOGUE.items():
        if parts and not any(part in name for part in parts):
            continue
        try:
            rows = formats.read([remote.file(entry.url)], formats.Options(100, member=entry.member))
            model = Embedding.of(rows)
            if model.dimensions != entry.dimensions:
                raise RotcoreError(f"It has {model.dimensions} dimensions, not {entry.dimensions}.")
            print(f"ok      {name}: {' '.join(model.words[:5])}. {' '.join(model.notes)}")
        except RotcoreError as error:
            failures += 1
            print(f"FAILED  {name}: {error}")
    return failures


if __name__ == "__main__":
    sys.exit(bool(check(sys.argv[1:])))
