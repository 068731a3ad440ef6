"""Made store.zip and links.json. It runs only in a checkout of 4ee6d10, the first release:

PYTHONPATH=. python path/to/format1/freeze.py
"""

import html
import json
import os
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rotcore.compare.retraining import Training
from rotcore.library import Library, counts, models, notebooks, uploads
from rotcore.progress import silent
from streamlit.testing.v1 import AppTest

import rotcore
from rotcore import launch
from rotcore.components import notes
from rotcore.formats import File
from rotcore.sources import Default
from rotcore.sources.catalogue import CATALOGUE
from tests import made
from tests.publisher import Publisher

HERE = Path(__file__).parent
VISITOR = "5" * 32
DOWNLOAD = "glove-wiki-gigaword-50"
"""Only its name: the vectors are made up."""


def planted(seed, words):
    """Each word belongs to one of six topics, so that every method has something to find."""
    random = np.random.default_rng(seed)
    topics = np.eye(6)[np.arange(len(words)) % 6] * np.linspace(3, 1.5, 6)
    mixed = (topics * random.gamma(3, size=(len(words), 1))) + random.normal(size=topics.shape)
    return pd.DataFrame(mixed @ made.orthogonal(6, seed), words).round(4).add_prefix("d")


def corpus(lines):
    random = np.random.default_rng(0)
    topics = [[f"{letter}{letter}x{i}" for i in range(30)] for letter in "abcdefghij"]
    return "\n".join(" ".join(random.choice(topics[i % 10], 12)) for i in range(lines))


def files(contents):
    return [
        File.of(name, content if isinstance(content, bytes) else content.encode())
        for name, content in contents.items()
    ]


def fill(library, visitor):
    english = rotcore.load("spacy-en-10k").words[500:620]
    russian = rotcore.load("navec-news-10k").words[500:620]
    frame = planted(1, english).rename_axis("word").reset_index()
    in_code_page = made.text(russian, planted(2, russian).to_numpy()).encode("koi8-r")
    shuffled = frame[["word"]].assign(kind="x").set_axis(np.random.default_rng(0).permutation(120))
    matrix = made.npy(planted(3, english).to_numpy())

    def model(contents, **choices):
        return uploads.add_model(library, files(contents), visitor, Default.WORDS, **choices)

    def counted(kind, contents):
        return counts.add(library, kind, files(contents)[0], visitor, 1000, None, silent)

    table = (30 * planted(4, english[:30])).abs().round().astype(int)
    members = {"a.txt": "a 0.5 1\n", "b.txt": made.text(english, planted(5, english).to_numpy())}
    return {
        "two files": model({"emb.npy": matrix, "labels.txt": "\n".join(english)}),
        "CSV": model({"vectors.csv": frame.to_csv(index=False)}),
        "named encoding": model({"koi.vec": in_code_page}, encoding="koi8-r"),
        "member": model({"two.zip": made.zipped(members)}, member="b.txt"),
        "corpus": counted("corpus", {"corpus.txt": corpus(300)}),
        "count table": counted("table", {"sales.csv": table.to_csv()}),
        "misread column": model({"norms.csv": frame.assign(norm=7.5).to_csv(index=False)}),
        "misread index": model({"m.npy": matrix, "metadata.tsv": shuffled.to_csv(sep="\t")}),
        "misread counts": counted(
            "table",
            {"terms.csv": table.reset_index(drop=True).rename(columns={"d0": "acid"}).to_csv()},
        ),
    }


def shown(screen, **link):
    app = AppTest.from_string(f"import pages.{screen} as page; page.render()", default_timeout=99)
    app.query_params.update({name: str(value) for name, value in link.items()})
    app.run()
    assert not app.exception and not app.error
    markup = "".join(element.proto.body for element in app.get("html"))
    if screen != "coclusters":
        markup = "".join(re.findall('<div class="clusters">.*?</section>', markup))
    words = [html.unescape(word) for word in re.findall("<bdi>(.*?)</bdi>", markup)]
    return {"screen": screen, "link": dict(app.query_params), "words": words}


def freeze(home):
    library = launch.own_library = Library(shared=False)
    ids = fill(library, uploads.OWNER)
    assert fill(Library(shared=True), VISITOR) == ids
    text, training = files({"corpus.txt": corpus(5000)})[0], Training("word2vec", 12, 10)
    ids["seed 1"], ids["seed 2"] = uploads.retrain(library, text, training, None, silent)
    with Publisher().running() as server:
        published = planted(6, rotcore.load("spacy-en-10k").words[:120])
        server.files["/m"] = made.binary(list(published.index), published.to_numpy())
        CATALOGUE[DOWNLOAD] = replace(CATALOGUE[DOWNLOAD], url=f"{server.url}/m")
        rotcore.load(DOWNLOAD)
    # What was parsed stays in the cache, as in a store that has been used.
    shutil.make_archive(HERE / "store", "zip", home)

    rightly_read = ["two files", "CSV", "named encoding", "member", "seed 1", "seed 2"]
    names = [*map(ids.get, rightly_read), DOWNLOAD, f"rows:{ids['count table']}:1000:5"]
    links = [
        shown("component", model=name, method=method, k=2)
        for name in names
        for method in ("svd", "varimax", "ica")
    ]
    links += [shown("compare", a=ids["seed 1"], b=ids["seed 2"], k=1)]
    links += [
        shown("coclusters", data=ids[name], rows=classes, columns=classes)
        for name, classes in (("corpus", 10), ("count table", 3))
    ]
    written = {}
    for name in [ids["CSV"], ids["seed 1"], ids["misread column"], DOWNLOAD, "wordnet-seed-1"]:
        rotation = rotcore.rotate(models.model(library, name, 10_000).run().embedding, "ica")
        written[name] = {"k": 3, "name": f"имя {name[:4]}", "text": "two\nlines"}
        notebooks.save(library, name, notes.write([], rotation, **written[name]))
    shutil.unpack_archive(HERE / "store.zip", home / "frozen")
    shutil.copytree(home / "own/notes", home / "frozen/own/notes")
    shutil.make_archive(HERE / "store", "zip", home / "frozen")

    tops = {}
    for name in ("navec-news-10k", "spacy-en-10k"):
        for method in ("varimax", "ica"):
            rotation = rotcore.rotate(rotcore.load(name), method)
            poles = (rotation.component(k, 3).positive for k in range(100))
            tops[f"{name} {method}"] = [" ".join(pole.words) for pole in poles]
    frozen = {"visitor": VISITOR, "ids": ids, "links": links, "notes": written, "tops": tops}
    lines = ",\n".join(
        f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in frozen.items()
    )
    (HERE / "links.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROTCORE_HOME"] = folder
        freeze(Path(folder))
