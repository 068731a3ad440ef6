import gzip

import numpy as np
import pytest

import rotcore
from rotcore.sources import remote
from rotcore.store import Store
from rotcore.store.modes import OWN
from tests import made

MODEL = made.random_model(8000, 100)
BINARY = made.binary(MODEL.words, MODEL.vectors)


def assert_first(model, words):
    assert model.words == MODEL.words[:words]
    assert np.array_equal(model.vectors, MODEL.vectors[:words])


def test_only_the_words_asked_for_are_fetched(publisher):
    publisher.files["/model"] = BINARY.replace(b"8000 ", b"7000000 ", 1) + bytes(200_000_000)
    model = rotcore.load("published", words=1000)
    assert_first(model, 1000)
    assert model.notes == ["Loaded the first 1,000 of 7,000,000 words."]
    assert publisher.sent < 30_000_000  # mostly what the sockets buffer


@pytest.mark.parametrize("honours_range", [True, False])
@pytest.mark.parametrize(
    "pack",
    [bytes, lambda data: gzip.compress(data, 1), lambda data: made.zipped({"model.bin": data})],
)
def test_a_dropped_connection_is_resumed(publisher, honours_range, pack):
    publisher.files["/model"], publisher.honours_range, publisher.drops = (
        pack(BINARY),
        honours_range,
        4,
    )
    done = []
    assert_first(rotcore.load("published", progress=done.append), 8000)
    assert done[-1] > 0.7


def test_a_stall_times_out_and_is_retried_a_bounded_number_of_times(publisher, monkeypatch):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.2)
    publisher.files["/model"], publisher.stalls = BINARY, 99
    with pytest.raises(rotcore.RotcoreError, match="timed out, 5 times"):
        rotcore.load("published")
    assert len(publisher.requests) == 5


def test_a_failure_names_the_address(publisher):
    with pytest.raises(rotcore.RotcoreError, match=f"{publisher.url}/moved/model.*404"):
        rotcore.load("published")


@pytest.mark.parametrize("gives_size", [True, False])
def test_a_cut_off_download_is_not_kept(publisher, gives_size):
    publisher.files["/model"], publisher.drops = BINARY, 99
    publisher.honours_range, publisher.gives_size = False, gives_size
    with pytest.raises(rotcore.RotcoreError, match="/model"):
        rotcore.load("published")
    assert Store(OWN).downloads.every() == {}


def test_a_download_cut_inside_its_last_number_is_not_kept(publisher):
    publisher.files["/model"] = b"2 2\na 0.12345 0.12345\nb 0.12345 0.12"
    publisher.honours_range = publisher.gives_size = False
    with pytest.raises(rotcore.RotcoreError, match="ends before its rows do"):
        rotcore.load("published")


def test_what_was_fetched_opens_offline_until_it_is_deleted(publisher):
    publisher.files["/model"] = BINARY
    rotcore.load("published", words=100)
    rotcore.load("published", words=3000)
    publisher.files.clear()
    model = rotcore.load("published", words=2000)
    assert_first(model, 2000)
    assert model.notes == ["Loaded the first 2,000 of 8,000 words."]
    Store(OWN).downloads.delete("published")
    with pytest.raises(rotcore.RotcoreError, match="404"):
        rotcore.load("published", words=2000)


def test_a_long_download_survives_many_drops(publisher):
    publisher.files["/model"], publisher.drops, publisher.drop_after = BINARY, 99, 200_000
    assert_first(rotcore.load("published"), 8000)
    assert publisher.drops < 85


def test_a_download_opens_even_if_it_cannot_be_kept(publisher, home):
    home.write_text("not a folder")
    publisher.files["/model"] = BINARY
    assert "fetched again next time" in rotcore.load("published").notes[0]


def test_a_path_does_not_touch_the_store(save, home):
    rotcore.rotate(rotcore.load(save(BINARY)))
    assert not home.exists()


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(rotcore.RotcoreError, match="Did you mean navec-news-10k"):
        rotcore.load("navec-news10k")
