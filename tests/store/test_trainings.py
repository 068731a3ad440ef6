import os
import signal
import subprocess
import sys
import threading

import pytest

import rotcore
from rotcore.base.progress import silent
from rotcore.comparison import retraining
from rotcore.comparison.retraining import Training
from rotcore.formats import File
from rotcore.sources import intake
from rotcore.store import Store, jobs
from rotcore.store.modes import OWN, OWNER
from tests import made
from tests.screens import ROOT

BUSY = """
import os, threading
from rotcore.cli import main
from rotcore.comparison import retraining

def train(*arguments):
    if arguments[3] == 2:
        os.kill(os.getpid(), {signal})
    threading.Event().wait(600)  # as gensim is deaf while it builds a large vocabulary

retraining._train = train
raise SystemExit(main())
"""


def titles(store):
    return sorted(claim.title for claim in store.uploads.of(OWNER).values())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_stops_at_once_and_keeps_its_training(corpus, tmp_path, stop):
    (temporary := tmp_path / "temporary").mkdir()
    ended = subprocess.run(
        [sys.executable, "-c", BUSY.format(signal=int(stop)), "retrain", corpus, "--epochs", "7"],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert (ended.returncode, list(temporary.iterdir())) == (130, [])
    assert ended.stderr.startswith("Stopped. The training is kept.")
    trainings = Store(OWN).trainings
    [(key, plan)] = trainings.every().items()
    assert (plan.training, trainings.corpus(key).path) == (Training(epochs=7), corpus)
    assert not trainings.is_under_way(key)


@pytest.mark.parametrize(("stop", "kept"), [(jobs.ClosingError, 1), (jobs.CancelledError, 0)])
def test_a_model_that_had_finished_is_stored(corpus, monkeypatch, stop, kept):
    store, gate, first = Store(OWN), threading.Event(), []

    def train(sentences, vocabulary, training, seed, notes):
        first.append(threading.current_thread()) if seed == 1 else gate.wait(30)
        return made.random_model(seed=seed)

    def progress(_):
        if first:
            first[0].join(30)
            assert all(map(store.trainings.is_under_way, store.trainings.every()))
            raise stop("Stopped.")

    monkeypatch.setattr(retraining, "_train", train)
    with pytest.raises(stop):
        intake.retrain(store, File.of("c.txt", corpus.read_bytes()), Training(), OWNER, progress)
    gate.set()
    assert (titles(store), len(store.trainings.every())) == (["Seed 1, fastText: c.txt"], kept)


def test_a_corpus_that_is_refused_is_not_kept():
    store = Store(OWN)
    with pytest.raises(rotcore.RotcoreError, match="Training needs"):
        intake.retrain(store, File.of("c.txt", b"too short"), Training(), OWNER, silent)
    assert store.trainings.every() == {}


def test_trained_models_differ_in_the_start_of_their_titles(corpus, monkeypatch):
    seeds = iter(range(4))
    monkeypatch.setattr(retraining, "_train", lambda *_: made.random_model(seed=next(seeds)))
    store, file = Store(OWN), File.at(corpus, "the complete works of a long-winded author.txt")
    for algorithm in retraining.TRAINERS:
        intake.retrain(store, file, Training(algorithm), OWNER, silent)
    assert len({title[:12] for title in titles(store)}) == 4
