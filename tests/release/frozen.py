"""What earlier releases left behind, in a folder for each format of the store.

Each folder has a store, its links with what they showed, and the script that made both. They stand
for what people already have, so they are never made again or edited.
"""

import json
import shutil
from pathlib import Path

HERE = Path(__file__).parent


def links(store_format):
    """Return what was recorded beside the store of that format."""
    return json.loads((HERE / f"format{store_format}/links.json").read_text(encoding="utf-8"))


def unpack(store_format, home):
    """Put the own and the shared store of that format under `home`."""
    shutil.unpack_archive(HERE / f"format{store_format}/store.zip", home)
