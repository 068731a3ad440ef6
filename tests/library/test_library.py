import errno
import gzip
import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rotcore
from rotcore import disk
from rotcore.errors import GoneError, LimitError
from rotcore.formats import File
from rotcore.library import Library, jobs, models, notebooks, rotations, uploads
from tests import made

MODEL = made.random_model(3000, 40)
CONTENT = made.binary(MODEL.words, MODEL.vectors)
EXPECTED = rotcore.rotate(MODEL).coordinates


def send(library, visitor="ann", content=CONTENT, name="secret.bin", **choices):
    return uploads.add_model(library, [File.of(name, content)], visitor, 10_000, **choices)


def coordinates(library, model_id, words=10_000):
    model = models.model(library, model_id, words).run()
    return rotations.Rotations(model, "svd", None).rotation().run().coordinates


@pytest.fixture
def computed(monkeypatch):
    calls = []
    monkeypatch.setattr(
        rotations,
        "rotate",
        lambda *given, **named: calls.append(1) or rotcore.rotate(*given, **named),
    )
    return calls


def test_one_rotation_serves_all_viewers_processes_and_restarts(computed):
    model_id, libraries = send(Library(shared=True)), [Library(shared=True) for _ in range(3)]
    with ThreadPoolExecutor(12) as pool:
        results = list(pool.map(lambda library: coordinates(library, model_id), libraries * 4))
    results.append(coordinates(Library(shared=True), model_id, words=None))
    assert all(np.array_equal(result, EXPECTED) for result in results)
    assert len(computed) == 1


def test_an_id_is_the_content_and_the_choices(save):
    library = Library(shared=False)
    model_id = send(library, uploads.OWNER)
    assert (
        model_id == send(library, name="other") == uploads.add_paths(library, [save(CONTENT)], 10)
    )
    assert model_id != send(library, encoding="cp1251")
    assert len(models.model(library, model_id, None).run().embedding) == 3000


def test_a_file_that_has_changed_is_not_served_under_its_old_id(save):
    library, path = Library(shared=False), save(CONTENT)
    model_id = uploads.add_paths(library, [path], 10)
    path.write_bytes(made.binary(MODEL.words, -MODEL.vectors))
    with pytest.raises(GoneError, match="changed or moved"):
        coordinates(library, model_id, 10)
    assert uploads.add_paths(library, [path], 10) != model_id


def test_strangers_cannot_see_list_or_delete_an_upload():
    library = Library(shared=True)
    model_id = send(library)
    assert library.store.uploads("bob") == Library(shared=False).store.uploads(uploads.OWNER) == []
    assert "secret" not in repr(
        [models.about(library, model_id, "bob"), library.store.upload(model_id)]
    )
    uploads.delete(library, model_id, "bob")
    assert models.about(library, model_id, "ann").title == "secret.bin"


def test_withdrawing_leaves_another_senders_copy(home):
    library = Library(shared=True)
    model_id = send(library)
    send(library, "bob", name="mine")
    coordinates(library, model_id)
    uploads.delete(library, model_id, "ann")
    assert [title for _, title in library.store.uploads("bob")] == ["mine"]
    uploads.delete(library, model_id, "bob")
    with pytest.raises(GoneError):
        coordinates(library, model_id)
    assert disk.size_of(home) == 0


@pytest.mark.parametrize(
    "model_id", ["/etc/passwd", "../own", "http://127.0.0.1/x", "rows:../x:1:1"]
)
def test_a_link_cannot_name_a_path_or_an_address(model_id):
    with pytest.raises(rotcore.RotcoreError, match="no model called"):
        models.about(Library(shared=False), model_id, uploads.OWNER)


def test_a_file_that_cannot_be_read_is_not_stored(home, monkeypatch):
    monkeypatch.setenv("ROTCORE_MAX_UPLOAD_MB", "1")
    with pytest.raises(LimitError, match="after decompression"):
        send(
            Library(shared=True),
            content=gzip.compress(made.text(MODEL.words, MODEL.vectors).encode()),
        )
    assert disk.size_of(home) == 0


def test_quotas_drop_the_least_recently_used(monkeypatch, home):
    monkeypatch.setenv("ROTCORE_MAX_STORED_MB", "2")
    monkeypatch.setenv("ROTCORE_MAX_CACHE_MB", "1")
    library, ids = Library(shared=True), []
    for index in range(5):
        ids.append(send(library, content=CONTENT + b"\n" * index))
        models.about(library, ids[0], "ann")
    assert {upload.id for upload, _ in library.store.uploads("ann")} == {ids[0], *ids[2:]}
    assert disk.size_of(home / "shared/cache") < 1.1 * 2**20


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:-9] + b"7" + data[-8:], lambda data: b""]
)
def test_a_damaged_cache_entry_is_computed_again(home, damage):
    model_id = send(Library(shared=True))
    coordinates(Library(shared=True), model_id)
    files = list(home.glob("shared/cache/*/*.*"))
    assert len(files) >= 8
    for path in files:
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(damage(content))
        assert np.array_equal(coordinates(Library(shared=True), model_id), EXPECTED)


def test_a_damaged_upload_is_noticed_and_mended_by_sending_it_again(home):
    library = Library(shared=True)
    model_id = send(library)
    (home / "shared/uploads" / model_id / "0").write_bytes(CONTENT[:-3] + b"abc")
    with pytest.raises(GoneError, match="damaged"):
        coordinates(library, model_id, None)
    send(library, "bob")
    assert np.array_equal(coordinates(library, model_id, None), EXPECTED)
    assert library.store.title(model_id, "ann") == "secret.bin"


def test_a_full_disk_loses_nothing(monkeypatch):
    library = Library(shared=False)
    model_id = send(library)
    library.store.save_notes(model_id, [{"kept": 1}])

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("numpy.save", full)
    monkeypatch.setattr("os.fsync", full)
    for write in (
        lambda: send(library, content=CONTENT + b"\n"),
        lambda: library.store.save_notes(model_id, []),
    ):
        with pytest.raises(rotcore.RotcoreError, match="No space left"):
            write()
    assert np.array_equal(coordinates(Library(shared=False), model_id), EXPECTED)
    assert library.store.notes(model_id) == [{"kept": 1}]
    assert len(library.store.uploads("ann")) == 1


@pytest.mark.parametrize("moment", ["numpy.save", "os.fsync", "os.rename", "os.replace"])
def test_a_kill_during_a_write_loses_nothing(moment, save):
    kept = send(Library(shared=True))
    module, _ = moment.split(".")
    program = f"""
import os, pathlib, {module}
from rotcore.library import Library, uploads
from rotcore.formats import File
{moment} = lambda *_, **__: os.kill(os.getpid(), 9)
file = File.at(pathlib.Path({str(save(CONTENT + b" "))!r}))
uploads.add_model(Library(True), [file], "ann", 10_000)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    library = Library(shared=True)
    assert [upload.id for upload, _ in library.store.uploads("ann")] == [kept]
    for model_id in (kept, send(library, content=CONTENT + b" ")):
        assert np.array_equal(coordinates(library, model_id), EXPECTED)


def test_what_format_1_stored_still_opens(save):
    """Spelled out here, so that a change to the store's layout fails here."""
    content = b"a 1 0\nb 0 2\n"
    model_id, owner, notes = (
        "2ac37a00b5784d0c409454731314c3b2",
        "b5fc3efab88190f954f69edd514e8d2b",
        "4554f11d31ccdd6c1a197b33308018c0",
    )
    record = {
        "format": 1,
        "kind": "model",
        "names": ["m.txt"],
        "hashes": ["d836b3f3a158278eb55112216b19d6eaab44b49e51770be9989f129ca6cfdc0d"],
        "member": None,
        "encoding": None,
        "is_transformer": False,
        "paths": [],
        "stamps": [],
    }
    save(content, f"home/own/uploads/{model_id}/0")
    save(json.dumps(record), f"home/own/uploads/{model_id}/upload.json")
    save('{"format": 1, "title": "m.txt"}', f"home/own/uploads/{model_id}/owner-{owner}.json")
    note = {"method": "svd", "k": 0, "words": ["a"], "name": "n", "text": "t"}
    save(
        json.dumps({"format": 1, "model": model_id, "notes": [note]}),
        f"home/own/notes/{notes}.json",
    )
    library = Library(shared=False)
    assert [(upload.id, title) for upload, title in library.store.uploads(uploads.OWNER)] == [
        (model_id, "m.txt")
    ]
    assert models.model(library, model_id, None).run().embedding.words == ["a", "b"]
    assert notebooks.read(library, model_id)[0].text == "t"


class TestJobs:
    def test_one_at_a_time_shared_and_bounded(self):
        queue, gate = jobs.Jobs(workers=1, longest_queue=1), threading.Event()
        first, second = queue.submit("a", lambda _: gate.wait(10)), queue.submit("b", lambda _: 2)
        assert queue.submit("b", lambda _: 3) is second
        assert (queue.ahead_of(first), queue.ahead_of(second), second.future.done()) == (
            0,
            1,
            False,
        )
        with pytest.raises(rotcore.RotcoreError, match="busy"):
            queue.submit("c", print)
        gate.set()
        assert second.future.result(10) == 2

    def test_work_that_no_one_waits_for_is_dropped(self, monkeypatch):
        monkeypatch.setattr(jobs, "ABANDONED_SECONDS", -1)
        queue = jobs.Jobs(1, 5)
        assert isinstance(queue.submit("a", lambda _: 1).future.exception(10), jobs.CancelledError)
        assert queue.submit("b", lambda _: 1, patient=True).future.result(10) == 1
