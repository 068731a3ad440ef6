"""What a visitor gets who has a link to an upload, and did not send it."""

import io
import threading
import zipfile
from dataclasses import replace

import pytest
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

from rotcore import launch, sources
from rotcore.formats import File
from rotcore.sources.counts import CountsSource
from rotcore.sources.uploaded import Sent
from rotcore.store import Store
from rotcore.store.modes import SHARED
from rotcore.ui import exports
from tests import made
from tests.screens import pole_words, screen, send

SECRET = "zsecret"
MODEL = made.random_model(60, 4)
ROWS = [[word, *vector] for word, vector in zip(MODEL.words, MODEL.vectors.tolist(), strict=True)]
COUNTS = [["", "x", "y", "z"], ["ann", 1, 0, 2], ["bob", 0, 3, 1], ["eve", 2, 1, 2]]
MEMBER = f"{SECRET}-folder/{SECRET}-member"


def workbook(rows):
    return made.workbook({f"{SECRET} one": rows, f"{SECRET} two": [["a remark"]]})


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setattr(launch, "current", launch.Launched(Store(SHARED)))
    return launch.current.store


@pytest.fixture
def received(monkeypatch):
    """Every message to a browser, and the name and content of every download on offer."""
    found, enqueue, download = [], ForwardMsgQueue.enqueue, exports.download

    def sending(queue, message):
        found.append(message.SerializeToString())
        enqueue(queue, message)

    def offering(title, make, name, *more):
        # A picture says the same in each format, and only the SVG can be searched.
        content = b"" if name.endswith((".pdf", ".png")) else make()
        found.extend([name.encode(), content])
        if zipfile.is_zipfile(io.BytesIO(content)):
            archive = zipfile.ZipFile(io.BytesIO(content))
            found.extend(map(archive.read, archive.namelist()))
        download(title, make, name, *more)

    monkeypatch.setattr(ForwardMsgQueue, "enqueue", sending)
    monkeypatch.setattr(exports, "download", offering)
    yield found
    assert [each[:2000] for each in found if SECRET.encode() in each.lower()] == []


def by_ann(store, content, **choices):
    return send(store, content, f"{SECRET}-file", owner="ann", **choices)


def with_exports(name, **link):
    app = screen(name, **link)
    app.session_state["export"] = True
    assert not app.run().exception
    assert "import rotcore" in app.code[0].value
    return app


def test_screens_notes_and_exports_of_every_kind_of_upload(store, received):
    archive = made.zipped({MEMBER: workbook(ROWS), f"{SECRET}.vec": "a 0.5 1\nb 1 0.5\n"})
    model = by_ann(store, archive, member=MEMBER)
    dictionary = by_ann(store, workbook([[word, word] for word in MODEL.words]), kind="dictionary")
    table = by_ann(store, workbook(COUNTS), kind="table")
    corpus = by_ann(store, "a b c a c b\n" * 9, kind="corpus")
    assert "Read only sheet 1." in screen("choose", model=model).info[0].value
    assert pole_words(with_exports("component", model=model))
    with_exports("compare", a=model, b=model, dictionary=dictionary, method="svd")
    with_exports("component", model=f"rows:{table}:1000:2")
    for data in (table, corpus):
        with_exports("coclusters", data=data)
    assert MEMBER in sources.by_id(store, model, "ann").python(None)


@pytest.mark.parametrize("kind", ["model", "corpus"])
def test_the_progress_of_a_job_that_the_sender_began(store, received, monkeypatch, kind):
    monkeypatch.setattr("rotcore.sources.uploaded.BYTES_A_SECOND", 1)
    upload = by_ann(store, made.text(MODEL.words, MODEL.vectors), kind=kind, words=50)
    if kind == "model":
        task = sources.by_id(store, upload, "ann").open(40)
    else:
        task = CountsSource.named(store, upload, 40, "ann").open()
    is_shown, record = threading.Event(), ForwardMsgQueue.enqueue

    def sending(queue, message):
        record(queue, message)
        if message.delta.new_element.html.body.startswith('<div class="waiting'):
            is_shown.set()

    monkeypatch.setattr(ForwardMsgQueue, "enqueue", sending)
    assert SECRET in task.title
    store.jobs.submit(task.key, task.title, lambda _: is_shown.wait(30) and task.run(), 1, True)
    name = "component" if kind == "model" else "coclusters"
    screen(name, model=upload, words=40, data=upload, vocabulary=40)
    assert is_shown.is_set()


def test_an_error_about_a_member(store, received):
    words = [first + second for first in "abcdef" for second in "abcdefghij"]
    model = by_ann(store, made.zipped({MEMBER: made.text(words, MODEL.vectors)}))
    error = screen("component", model=model, words=30).error[0].value
    assert "The packed file is in alphabetical order" in error


def test_a_doubt_about_an_upload_of_the_first_format(store, received):
    book = made.workbook({f"{SECRET} one": ROWS, f"{SECRET} two": ROWS})
    sent = Sent("model", [File.of(SECRET, made.zipped({MEMBER: book}))])
    upload = replace(sent.described(store, "ann"), format=1)
    store.uploads.add(upload, sent.files, "ann")
    assert "several sheets" in screen("choose", model=upload.id).info[0].value
    # Mending it makes it an upload of today's format, whose stored reading still has the doubt.
    (store.uploads.folder(upload.id) / "0").unlink()
    store.uploads.add(sent.described(store, "ann"), sent.files, "ann")
    assert "several sheets" in screen("choose", model=upload.id).info[0].value
