"""A person's own dictionary, as a link names it."""

from dataclasses import dataclass

from rotcore.base.computation import Bundle
from rotcore.base.errors import RotcoreError
from rotcore.base.wording import quoted
from rotcore.comparison.pairing import Entries
from rotcore.formats import File, Options
from rotcore.formats.dictionary import read_dictionary
from rotcore.sources.uploaded import Files
from rotcore.store import Store
from rotcore.store.bundles import WORD_BYTES
from rotcore.store.cache import Task
from rotcore.store.uploads import UPLOAD_ID

KIND = "dictionary"


@dataclass(frozen=True)
class OwnDictionary:
    files: Files

    @classmethod
    def named(cls, store: Store, upload_id: str, visitor: str) -> "OwnDictionary":
        if not UPLOAD_ID.fullmatch(upload_id):
            raise RotcoreError(f"There is no dictionary called {quoted(upload_id)}.")
        return cls(Files.named(store, upload_id, visitor, KIND))

    def open(self) -> Task[Entries]:
        """Return the task that reads the dictionary's pairs of words."""

        def parse(files: list[File], options: Options) -> Bundle:
            return {"entries": read_dictionary(files[0], options.limits), "notes": []}

        return self.files.parsed(
            [KIND],
            Options(limits=self.files.store.limits),
            parse,
            lambda bundle: [(first, second) for first, second in bundle["entries"]],
            lambda entries: WORD_BYTES * len(entries),
        )
