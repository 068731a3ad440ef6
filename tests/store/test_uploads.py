import errno
import gzip
import signal
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import rotcore
from rotcore import sources
from rotcore.base.errors import GoneError, LimitError
from rotcore.components.annotations import Annotation, Edit
from rotcore.components.rotation import rotate_with
from rotcore.formats import File
from rotcore.sources import intake
from rotcore.sources.uploaded import Sent
from rotcore.store import Store, disk, results
from rotcore.store.modes import OWN, OWNER, SHARED
from tests import made, screens

MODEL = made.random_model(3000, 40)
CONTENT = made.binary(MODEL.words, MODEL.vectors)
EXPECTED = rotcore.rotate(MODEL).coordinates


def send(store, visitor="ann", content=CONTENT, name="secret.bin", **choices):
    return screens.send(store, content, name, owner=visitor, **choices)


def add_path(store, path):
    return intake.add(store, Sent("model", [File.at(path)], paths=[path]), OWNER, 10)


def titles(store, visitor):
    return {name: claim.title for name, claim in store.uploads.of(visitor).items()}


def coordinates(store, model_id, words=10_000):
    source = sources.by_id(store, model_id, "ann")
    model = results.Model(store, source.origin, source.open(words).run())
    return model.rotation("svd", None).run().coordinates


@pytest.fixture
def computed(monkeypatch):
    calls = []
    monkeypatch.setattr(
        results,
        "rotate_with",
        lambda *given, **named: calls.append(1) or rotate_with(*given, **named),
    )
    return calls


def test_one_rotation_serves_all_viewers_processes_and_restarts(computed):
    model_id, stores = send(Store(SHARED)), [Store(SHARED) for _ in range(3)]
    with ThreadPoolExecutor(12) as pool:
        results = list(pool.map(lambda store: coordinates(store, model_id), stores * 4))
    results.append(coordinates(Store(SHARED), model_id, words=None))
    assert all(np.array_equal(result, EXPECTED) for result in results)
    assert len(computed) == 1


def test_an_id_is_the_content_and_the_choices(save):
    store = Store(OWN)
    model_id = send(store, OWNER)
    assert model_id == send(store, name="other") == add_path(store, save(CONTENT))
    assert model_id != send(store, encoding="cp1251")
    assert len(sources.by_id(store, model_id, "").open(None).run()) == 3000


def test_a_file_that_has_changed_is_not_served_under_its_old_id(save):
    store, path = Store(OWN), save(CONTENT)
    model_id = add_path(store, path)
    path.write_bytes(made.binary(MODEL.words, -MODEL.vectors))
    with pytest.raises(GoneError, match="changed or moved"):
        coordinates(store, model_id, 10)
    assert add_path(store, path) != model_id


def test_strangers_cannot_see_list_or_delete_an_upload():
    store = Store(SHARED)
    model_id = send(store)
    assert titles(store, "bob") == titles(Store(OWN), OWNER) == {}
    assert "secret" not in repr(
        [
            sources.by_id(store, model_id, "bob").about,
            sources.by_id(store, model_id, "bob").python(9),
        ]
    )
    store.uploads.withdraw(model_id, "bob")
    assert titles(store, "ann")[model_id] == "secret.bin"


def test_withdrawing_leaves_another_senders_copy(home):
    store = Store(SHARED)
    model_id = send(store)
    send(store, "bob", name="mine")
    coordinates(store, model_id)
    assert store.uploads.has_other_owners(model_id, "ann")
    store.uploads.withdraw(model_id, "ann")
    assert not store.uploads.has_other_owners(model_id, "bob")
    assert list(titles(store, "bob").values()) == ["mine"]
    store.uploads.withdraw(model_id, "bob")
    with pytest.raises(GoneError):
        coordinates(store, model_id)
    assert disk.size_of(home) == 0


@pytest.mark.parametrize(
    "model_id", ["/etc/passwd", "../own", "http://127.0.0.1/x", "rows:../x:1:1"]
)
def test_a_link_cannot_name_a_path_or_an_address(model_id):
    with pytest.raises(rotcore.RotcoreError, match="no model called"):
        sources.by_id(Store(OWN), model_id, OWNER)


def test_a_file_that_cannot_be_read_is_not_stored(home, monkeypatch):
    monkeypatch.setenv("ROTCORE_MAX_UPLOAD_MB", "1")
    monkeypatch.setenv("ROTCORE_MAX_UNPACKED_MB", "1")
    with pytest.raises(LimitError, match="after decompression"):
        send(
            Store(SHARED),
            content=gzip.compress(made.text(MODEL.words, MODEL.vectors).encode()),
        )
    assert disk.size_of(home) == 0


def test_what_is_stored_outlasts_a_lower_limit_on_uploads(monkeypatch):
    rows = "".join(f"w{row},{'x' * 500},0.5,{row}.5\n" for row in range(3000))
    model_id = send(Store(SHARED), content=rows)
    monkeypatch.setenv("ROTCORE_MAX_UPLOAD_MB", "1")
    store = Store(SHARED)
    source = sources.by_id(store, model_id, "ann")
    assert len(source.open(2999).run()) == 2999
    changed = replace(source.files.as_sent(), readings={"reading": rotcore.Reading(header=1)})
    assert intake.add(store, changed, "ann").endswith("~header.1")
    with pytest.raises(LimitError, match="larger than the limit of 1 MB"):
        send(store, content=rows + "\n")


def test_streamlit_takes_just_the_uploads_that_a_shared_server_allows():
    config = tomllib.loads((screens.ROOT / ".streamlit/config.toml").read_text())
    assert config["server"]["maxUploadSize"] == SHARED.limits.upload_mb


def test_quotas_drop_the_least_recently_used(monkeypatch, home):
    monkeypatch.setenv("ROTCORE_MAX_STORED_MB", "2")
    monkeypatch.setenv("ROTCORE_MAX_CACHE_MB", "1")
    store, ids = Store(SHARED), []
    for index in range(5):
        ids.append(send(store, content=CONTENT + b"\n" * index))
        sources.by_id(store, ids[0], "ann")
    assert set(titles(store, "ann")) == {ids[0], *ids[2:]}
    assert disk.size_of(home / "shared/cache") < 1.1 * 2**20


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:-9] + b"7" + data[-8:], lambda data: b""]
)
def test_a_damaged_cache_entry_is_computed_again(home, damage):
    model_id = send(Store(SHARED))
    coordinates(Store(SHARED), model_id)
    files = list(home.glob("shared/cache/*/*.*"))
    assert len(files) >= 8
    for path in files:
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(damage(content))
        assert np.array_equal(coordinates(Store(SHARED), model_id), EXPECTED)


def test_a_damaged_upload_is_noticed_and_mended_by_sending_it_again(home):
    store = Store(SHARED)
    model_id = send(store)
    (home / "shared/uploads" / model_id / "0").write_bytes(CONTENT[:-3] + b"abc")
    with pytest.raises(GoneError, match="damaged"):
        coordinates(store, model_id, None)
    send(store, "bob")
    assert np.array_equal(coordinates(store, model_id, None), EXPECTED)
    assert titles(store, "ann")[model_id] == "secret.bin"


def test_a_full_disk_loses_nothing(monkeypatch):
    store = Store(OWN)
    model_id = send(store)
    kept = Annotation("svd", 0, ["a"], "kept")
    store.annotations.apply(model_id, [Edit(model_id, kept)])

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("numpy.save", full)
    monkeypatch.setattr("os.fsync", full)
    for write in (
        lambda: send(store, content=CONTENT + b"\n"),
        lambda: store.annotations.apply(
            model_id, [Edit(model_id, Annotation("svd", 0, []), [kept.id])]
        ),
    ):
        with pytest.raises(rotcore.RotcoreError, match="No space left"):
            write()
    assert np.array_equal(coordinates(Store(OWN), model_id), EXPECTED)
    assert store.annotations.read(model_id) == ([kept], "")
    assert len(titles(store, "ann")) == 1


@pytest.mark.parametrize("moment", ["numpy.save", "os.fsync", "os.replace"])
def test_a_kill_during_a_write_loses_nothing(moment, save):
    kept = send(Store(SHARED))
    module, _ = moment.split(".")
    program = f"""
import os, pathlib, {module}
from rotcore.sources import intake, uploaded
from rotcore.store import Store, modes
from rotcore.formats import File
{moment} = lambda *_, **__: os.kill(os.getpid(), 9)
file = File.at(pathlib.Path({str(save(CONTENT + b" "))!r}))
intake.add(Store(modes.SHARED), uploaded.Sent("model", [file]), "ann")
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    store = Store(SHARED)
    assert list(titles(store, "ann")) == [kept]
    for model_id in (kept, send(store, content=CONTENT + b" ")):
        assert np.array_equal(coordinates(store, model_id), EXPECTED)


def test_uploads_of_one_name_are_told_apart():
    store = Store(OWN)
    ids = [send(store, content=CONTENT + b"\n" * (index % 3)) for index in range(4)]
    assert [titles(store, "ann")[each] for each in ids] == [
        *("secret.bin", "secret.bin (2)", "secret.bin (3)", "secret.bin")
    ]


TABLE = "name;mail;x;y\nдом;a@b;0.5;1\nкот;c@d;1;0.5\nлес;e@f;2;0.5\n"


def test_a_changed_reading_is_another_upload_with_the_same_notes():
    store, reading = Store(SHARED), {"reading": rotcore.Reading(names=2, vector=[3, 4])}
    plain, changed = send(store, content=TABLE), send(store, content=TABLE, readings=reading)
    assert changed.endswith("~names.2~vector.3-4")
    first, second = (sources.by_id(store, each, "bob") for each in (plain, changed))
    assert (first.open(9).run().words[0], second.open(9).run().words[0]) == ("дом", "a@b")
    assert first.annotations_key == second.annotations_key
    # A link opens the reading that its sender chose, and no other column of their table.
    for forged in (f"{plain}~names.2", changed[:32], changed.replace("names.2", "names.1")):
        source = sources.by_id(store, forged, "bob")
        assert source.about.name == (plain if forged.startswith(plain) else changed)


@pytest.mark.parametrize(
    "choices",
    [
        {"encoding": "koi8-r"},
        {"encoding": "KOI8_R", "readings": {"reading": rotcore.Reading(header=1, counts="none")}},
        {"encoding": "koi8-r", "member": "b"},
        {"encoding": "koi8-r", "kind": "corpus"},
    ],
)
def test_a_lost_link_finds_its_own_choices(choices):
    store, content = Store(OWN), TABLE.encode("koi8-r")
    content = made.zipped({"a": "a 0.5 1\n", "b": content}) if "member" in choices else content
    model_id = send(store, content=content, **choices)
    found = intake.as_linked(store, Sent("model", [File.of("x", content)]), "bob", model_id)
    assert found.described(store, "bob").id == model_id
    assert not intake.as_linked(store, Sent("model", [File.of("x", CONTENT)]), "bob", model_id)
