"""Made store.zip and links.json. It runs only in a checkout of f38bff9, with Chromium:

PYTHONPATH=. python path/to/format2/freeze.py
"""

import html
import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import rotcore
from rotcore import launch
from rotcore.sources.encoders import ENCODERS
from rotcore.store import Store
from rotcore.store.modes import OWN, OWNER, SHARED
from tests import made
from tests.publisher import Publisher
from tests.screens import address, follow, markup, screen, send
from tools import browser

HERE = Path(__file__).parent
VISITOR = "5" * 32
ROWS = 600
"""Enough for a dictionary to pair two models."""
LISTS = "первый: a0, a6, a12, a18, a24\nsecond: a1, a7, a13, a19, a25"
ANSWERS = {
    "component": '<div class="poles">.*</section>',
    "compare": '<section class="pole.*</section>',
    "word": '<blockquote.*?</blockquote>|<ol class="texts">.*?</ol>',
    "erase": '<div class="clusters small">.*|<ol class="texts">.*?</ol>',
}
"""The part of each screen that holds its words or texts."""


def planted(prefix, seed):
    """Each word belongs to one of six topics, so that every method has something to find."""
    random = np.random.default_rng(seed)
    topics = np.eye(6)[np.arange(ROWS) % 6] * np.linspace(3, 1.5, 6)
    mixed = topics * random.gamma(3, size=(ROWS, 1)) + random.normal(size=topics.shape)
    names = [f"{prefix}{row}" for row in range(ROWS)]
    return pd.DataFrame(mixed @ made.orthogonal(6, seed), names).round(2).add_prefix("d")


def tickets():
    """No two texts have the same known words, since tied rows could come in any order."""
    table, random = made.tickets_table(with_vectors=False, rows=120), np.random.default_rng(0)
    known = made.encoder()[1][3:]
    table["text"] = [
        f"{text} {' '.join(random.choice(known, 4, replace=False))}" for text in table["text"]
    ]
    bags = {tuple(sorted(re.findall("[a-z]+", text.lower()))) for text in table["text"]}
    assert len(bags) == 120
    return made.table_csv(table)


def publish_encoder(server):
    """The tiny encoder stands where the real one does, so it is stored under the real name."""
    repo, revision = ENCODERS["minilm"].source.removeprefix("hf:").split("@")
    files = made.encoder()[0]
    info = {"id": repo, "sha": revision, "siblings": [{"rfilename": name} for name in files]}
    server.files = {f"/{repo}/resolve/{revision}/{name}": each for name, each in files.items()}
    server.files[f"/api/models/{repo}/revision/{revision}"] = json.dumps(info).encode()
    os.environ["HF_ENDPOINT"] = server.url


def fill(store, owner):
    first, second = planted("a", 1), planted("b", 2)
    # Left to the rule, `code` would name the rows, and `d6` would be a seventh dimension.
    table = first.rename_axis("word").reset_index().rename(index="c{}".format).rename_axis("code")
    table = table.assign(d6=np.linspace(0.5, 9.5, ROWS).round(2)).to_csv()
    corrected = {"reading": rotcore.Reading(names=2, vector="3-8")}
    pairs = "\n".join(map(" ".join, zip(first.index, second.index, strict=True)))
    other = made.text(list(second.index), second.to_numpy())
    return {
        "tickets.csv": send(store, tickets(), "tickets.csv", owner=owner, encoder="minilm"),
        "first.csv": send(store, table, "first.csv", owner=owner, readings=corrected),
        "second.vec": send(store, other, "second.vec", owner=owner),
        "pairs.txt": send(store, pairs, "pairs.txt", "dictionary", owner),
    }


def link_of(app, name):
    return f"{name}?{urlencode(address(app))}"


def copied(app):
    """Return the address that Copy link gives, with the component's top rows in it."""
    return html.unescape(re.search(r'href="(component\?[^"]*anchor=[^"]*)"', markup(app))[1])


def opened(link):
    parts, settings = urlsplit(link), {}
    for name, value in parse_qsl(parts.query):
        settings.setdefault(name, []).append(value)
    app = screen(parts.path or "choose", **settings)
    assert not app.error
    return app


def component(app, method="svd", k=1):
    settings = {name: address(app)[name] for name in ("model", "words")}
    return copied(screen("component", **settings, method=method, dims=4, k=k, top=5))


def shown(link):
    """Return the words or texts with which a link answers, and not the names given to them."""
    answer = "".join(re.findall(ANSWERS[urlsplit(link).path], markup(opened(link))))
    rows = re.findall('<(?:a|blockquote) class="(?:word|text)[^>]*><bdi>(.*?)</bdi>', answer)
    assert len(rows) >= 8
    return [html.unescape(re.sub("</?mark>", "", row)) for row in rows]


def links_to_uploads(ids):
    """Return links that the app itself wrote, by what they lead to."""
    texts = screen("explain", model=ids["tickets.csv"], dims=4, by="category")
    table = screen("explain", model=ids["first.csv"], words=500, dims=6, lists=LISTS)
    picked = screen("erase", model=ids["first.csv"], dims=6, pick="0,2")
    contrast, column = follow(table, "Erase this contrast"), follow(texts, "Erase this column")
    components = follow(picked, "Erase 2 components")
    twice = follow(opened(component(column, "varimax")), "erase it")
    row = re.search(r'class="text" href="([^"]*)"', markup(opened(component(texts))))[1]
    pair = {"a": ids["first.csv"], "b": ids["second.vec"], "dictionary": ids["pairs.txt"]}
    return {
        "encoded texts": component(texts, "ica"),
        "one text": html.unescape(row),
        "a corrected reading": component(table, "varimax"),
        "a dictionary": link_of(screen("compare", **pair, method="varimax", top=5), "compare"),
        "a contrast's report": link_of(contrast, "erase"),
        "without a contrast": component(contrast),
        "without a contrast, whole": component(follow(contrast, "Clean all the words")),
        "a column's report": link_of(column, "erase"),
        "without a column": component(column),
        "without components": component(components),
        "erased twice": component(twice),
    }


def links_to_served():
    texts, vectors, columns = made.tickets(rows=80, dimensions=6)
    frame = planted("s", 3)[:60]
    models = {
        "served words": rotcore.Embedding(list(frame.index), frame.to_numpy()),
        "served texts": rotcore.Embedding(texts, vectors, columns=columns),
    }
    apps = {title: rotcore.serve(each, title, browser=False) for title, each in models.items()}
    apps["served words"].stop()
    return {title: component(opened(f"?{urlsplit(app.url).query}")) for title, app in apps.items()}


def type_notes(chromium, url, notes):
    """Type the notes into the app, and return what the browser then keeps."""
    page = browser.visitor(chromium)
    page.goto(f"{url}/_stcore/health")
    page.evaluate("name => localStorage.setItem('rotcore/shared/visitor', name)", VISITOR)
    for note in notes:
        page.goto(f"{url}/{note['link']}")
        browser.settle(page)
        page.get_by_role("textbox", name="Your note").fill(note["text"])
        page.get_by_label("Your name for it").fill(note["name"])
        expect(page.locator("h1")).to_have_text(note["name"], timeout=60_000)
        browser.settle(page)
    return page.evaluate("({ ...localStorage })")


def freeze(home, used):
    own, shared = Store(OWN), Store(SHARED)
    ids = fill(own, OWNER)
    assert fill(shared, VISITOR) == ids
    # Of the cache, only what was parsed is kept.
    for mode in ("own", "shared"):
        shutil.copytree(home / mode / "cache", used / mode / "cache")

    launch.current = launch.Launched(own)
    links, served = links_to_uploads(ids), links_to_served()
    views = {name: {"link": link, "shows": shown(link)} for name, link in (links | served).items()}
    launch.current = launch.Launched(shared)
    assert all(shown(link) == views[name]["shows"] for name, link in links.items())

    annotated = ("encoded texts", "a corrected reading", "without a contrast", "erased twice")
    notes = [
        {"link": links[name], "name": f"имя {number}", "text": f"on {name}\nin two lines"}
        for number, name in enumerate(annotated)
    ]
    with browser.chromium(light=True) as chromium:
        with browser.own_machine(home) as server:
            type_notes(chromium, server.url, notes)
        with browser.shared_server(home) as server:
            storage = type_notes(chromium, server.url, notes)

    unwanted = shutil.ignore_patterns("cache", "lock")
    shutil.copytree(home, used, ignore=unwanted, dirs_exist_ok=True)
    shutil.make_archive(HERE / "store", "zip", used)
    frozen = {
        "ids": ids,
        "links": {name: views[name] for name in links},
        "served": {name: views[name] for name in served},
        "notes": notes,
        "localStorage": storage,
    }
    content = json.dumps(frozen, ensure_ascii=False, indent=1)
    (HERE / "links.json").write_text(f"{content}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Publisher().running() as publisher:
        os.environ |= {"ROTCORE_HOME": f"{folder}/home", "HF_HOME": f"{folder}/hub"}
        os.environ["ROTCORE_MAX_START_MB"] = "0"
        publish_encoder(publisher)
        freeze(Path(folder, "home"), Path(folder, "used"))
