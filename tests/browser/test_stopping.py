import signal

import psutil
from playwright.sync_api import expect

from rotcore.comparison import retraining
from rotcore.store.modes import OWNER
from tests.browser.acts import choose
from tests.screens import follow, screen, text
from tools.browser import own_machine, preceded_by

ENDLESS = "from rotcore.comparison import retraining as r; r.MOST_EPOCHS = r.ENOUGH_TOKENS = 10**12"
STUCK = (
    "from rotcore.sources.samples import Sample; import threading; read = Sample.read; "
    "Sample.read = lambda self, options: "
    "threading.Event().wait(600) if options.words == 7 else read(self, options)"
)
"""As when a download's server has gone silent."""
PROMPTLY = 10
"""Seconds, on a busy machine. An idle one takes less than one."""


def test_a_stop_is_prompt_and_its_training_is_offered_again(
    visit, home, corpus, capfd, store, monkeypatch
):
    with own_machine(home, command=preceded_by(f"{ENDLESS}; {STUCK}")) as server:
        page = visit(f"{server.url}/compare?words=50&dims=5")
        visit(f"{server.url}/component?words=7", wait=False).wait_for_selector("nav.top")
        page.get_by_role("button", name="Retrain").click()
        page.get_by_role("radio", name="word2vec").click()
        choose(page, corpus)
        page.get_by_role("button", name="Train twice").click()
        expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "6")
        process = psutil.Process(server.pid)
        process.send_signal(signal.SIGINT)
        assert process.wait(PROMPTLY) == 0
    said = capfd.readouterr().err
    assert "Stopped before it finished: Training twice on corpus.txt." in said
    assert "The training is kept" in said

    monkeypatch.setattr(retraining, "MOST_EPOCHS", 1)
    app = screen("choose", model="wordnet-seed-1", words=50)
    assert "corpus.txt (word2vec skip-gram) was stopped before it finished" in text(app)
    next(each for each in app.button if each.label == "Start it again").click().run()
    assert "Seed 1, word2vec: corpus.txt" in text(follow(app, "Show it"))
    assert (len(store.uploads.of(OWNER)), store.trainings.every()) == (2, {})
