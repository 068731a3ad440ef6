from dataclasses import replace

import rotcore
from rotcore.components.annotations import Edit, blank
from rotcore.sources import by_id
from rotcore.store.modes import OWNER
from tests.screens import screen, words


def test_related_components_go_by_your_own_names(store):
    link = {"model": "wordnet-seed-1", "words": 2000, "method": "varimax", "dims": 20}
    rotation = rotcore.rotate(rotcore.load(link["model"]).first(2000), "varimax", 20)
    key = by_id(store, link["model"], OWNER).annotations_key
    named = [replace(blank(rotation, k), name=f"my {k}") for k in range(20)]
    store.annotations.apply(key, [Edit(key, each) for each in named])
    related = words(screen("component", **link, k=4), '<div class="related">.*?</div>')
    assert [name for name in related if name.startswith("my ")] == ["my 8"]  # 14 by its other pole
