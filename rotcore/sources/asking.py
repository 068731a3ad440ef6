"""Questions about what a person types, for which a model of texts needs its encoder."""

import re
from collections.abc import Sequence
from functools import partial

from rotcore.base.arrays import Floats
from rotcore.base.errors import RotcoreError
from rotcore.base.wording import quoted
from rotcore.components.rotation import Rotation
from rotcore.components.search import BULLET, search_of
from rotcore.components.texts import estimated_vector
from rotcore.formats import named_lists
from rotcore.models.embedding import Embedding
from rotcore.questions.lists import Lists
from rotcore.questions.placing import Along, Placement, placement
from rotcore.questions.points import Point, point_of
from rotcore.sources import encoders
from rotcore.store import Store
from rotcore.store.modes import OWN

SUM = re.compile(r"\w\s*\+\s*\w|\w\s[-−–]\s\w")


def encode(store: Store, model: Embedding, text: str) -> Floats | None:
    """Without whatever has been erased from the model."""
    if not model.encoder:
        return estimated_vector(model, text)
    vectors = model.in_its_space(encoders.opened(store, model.encoder).run().encode([text]).vectors)
    for eraser in model.erasers:
        vectors = eraser(vectors)
    return vectors.reshape(-1)


def look_up(rotation: Rotation, query: str | Sequence[str]) -> Point:
    """A word, a sum such as "king - man + woman", a list of words, or any text."""
    return point_of(rotation, query, partial(encode, Store(OWN)))


def place(
    rotation: Rotation | Embedding, items: Sequence[str] | Lists, x: Along, y: Along | None = None
) -> Placement:
    """Words, sums or texts along axes. Each is a component's number, or two named lists."""
    return placement(rotation, items, [x] if y is None else [x, y], partial(encode, Store(OWN)))


def typed_lists(model: Embedding, text: str) -> dict[str, list[str]]:
    """Return the named lists of a contrast."""
    lists = named_lists.parse(text)
    # An entry for a model of texts may have a colon of its own, so that is the last resort.
    if len(lists) == 1 or not model.holds_texts:
        lists = named_lists.parse(text, splits_lines=True)
    if "" in lists or not lists:
        raise RotcoreError(named_lists.why_unnamed(lists.get("", "")))
    if len(lists) == 1 and ":" in "".join(lists.values()):
        raise RotcoreError(
            f"All of this was read as one list, {quoted(next(iter(lists)))}. Start each list on a "
            "line of its own, with a space after its colon."
        )
    return {name: typed_words(model, body) for name, body in lists.items()}


def typed_words(model: Embedding, text: str) -> list[str]:
    if not model.holds_texts:
        # Beside any other separator, a space is part of a phrase.
        is_spaced = not (re.search("[\n\t;、，,]", text.strip()) or SUM.search(text))
        return search_of(model).items(text, is_spaced)
    items = (BULLET.sub("", item).strip() for item in re.split("[\n\t;,]", text))
    return list(filter(None, items))


def typed_items(model: Embedding, text: str) -> dict[str, list[str]]:
    """To be placed. Their lists need no names, a text takes a line, and a sum stays whole."""

    def items(body: str) -> list[str]:
        if model.holds_texts:
            return [line.strip() for line in body.splitlines() if line.strip()]
        return typed_words(model, body)

    lists = named_lists.parse(text, model.holds_texts, splits_lines=not model.holds_texts)
    return {name: items(body) for name, body in lists.items()}
