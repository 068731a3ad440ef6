"""Trainings that have not finished, kept so that they can be started again after a stop."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from rotcore.base.errors import RotcoreError
from rotcore.base.limits import MB
from rotcore.comparison.retraining import Training
from rotcore.formats import File
from rotcore.store import disk, records
from rotcore.store.disk import digest
from rotcore.store.uploads import content_hash


@dataclass(frozen=True)
class Plan:
    """A corpus, and the settings to train on it with."""

    name: str
    path: str | None
    """Where a corpus that was named on the command line lies. It is not copied."""
    encoding: str | None
    algorithm: str
    dimensions: int
    epochs: int | None
    format: int = records.FORMAT

    @property
    def title(self) -> str:
        return f"Training twice on {self.name}"

    @property
    def training(self) -> Training:
        return Training(self.algorithm, self.dimensions, self.epochs)


class Trainings:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _folder(self, key: str) -> Path:
        return self._root / "trainings" / key

    def add(self, corpus: File, training: Training) -> str:
        """Keep a training's corpus and settings, and return its key."""
        path = str(corpus.path.resolve()) if corpus.path else None
        plan = Plan(corpus.name, path, corpus.encoding, **asdict(training))
        key = digest(path or content_hash(corpus), corpus.encoding, asdict(training))
        with records.changing(self._root):
            if key not in self.every():
                with disk.whole(self._folder(key)) as unfinished:
                    records.write(unfinished / "training.json", asdict(plan))
                    if not path:
                        with corpus.open() as source, (unfinished / "corpus").open("wb") as copy:
                            shutil.copyfileobj(source, copy, MB)
        return key

    def every(self) -> dict[str, Plan]:
        """Return the plans by key. A damaged one is passed over."""
        found = {}
        for folder in sorted(self._root.glob("trainings/[!.]*")):
            with suppress(RotcoreError):
                found[folder.name] = records.build(Plan, records.read(folder / "training.json"))
        return found

    def plan(self, key: str) -> Plan:
        """Return one plan, which another tab or process may have removed by now."""
        if not (plan := self.every().get(key)):
            raise RotcoreError("That training has finished, or was discarded.")
        return plan

    def corpus(self, key: str) -> File:
        plan = self.plan(key)
        return File.at(Path(plan.path or self._folder(key) / "corpus"), plan.name, plan.encoding)

    @contextmanager
    def under_way(self, key: str) -> Iterator[None]:
        """Hold a lock that tells other processes that the training is running.

        The system frees the lock if this process dies.
        """
        with FileLock(self._folder(key) / "lock"):
            yield

    def is_under_way(self, key: str) -> bool:
        try:
            with FileLock(self._folder(key) / "lock", blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def remove(self, key: str) -> None:
        with records.changing(self._root, verb="removed"):
            disk.remove(self._folder(key))
