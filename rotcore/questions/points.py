"""A word, a sum of words, a list or a text as a point: where it stands out, and what is near it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats, largest, unit_rows
from rotcore.base.displayed import Displayed
from rotcore.base.errors import MissingError, RotcoreError, require_count, require_type
from rotcore.base.wording import quoted, some_of
from rotcore.components.rotation import Rotation
from rotcore.models.embedding import Embedding
from rotcore.questions.lists import as_words, rows_for

Encode = Callable[[Embedding, str], Floats | None]
"""A vector for a text that is not among the model's rows."""

# From the strictest, so that "e-mail + C++" keeps its words whole.
OPERATORS = (
    r"(?:^|\s)([-+−–])\s",
    r"(?:^|\s)([-+−–])(?=\w)|\s([-+−–])\s",
    r"([+−])|\s([-–])",
    r"([-+−–])",
)


@dataclass(frozen=True, eq=False, repr=False)
class Point(Displayed):
    rotation: Rotation
    label: str
    rows: list[int]
    """Those that it is made of."""
    vector: Floats
    """Of unit length."""
    standing: Floats
    """On each component, its distance from the other rows, in standard deviations."""
    missing: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<Point {quoted(self.label)}, near {some_of([w for w, _ in self.neighbours(5)])}>"

    def neighbours(self, count: int = 10) -> list[tuple[str, float]]:
        """With their cosines. What it is made of is left out."""
        require_count("count", count)
        model, own = self.rotation.model, set(self.rows)
        cosines = model.cosines_with(self.vector)
        rows = [row for row in largest(cosines, count + len(own)).tolist() if row not in own]
        return [(model.words[row], float(cosines[row])) for row in rows[:count]]

    def cosine(self, other: "Point") -> float:
        return float(self.vector @ self._fellow(other).vector)

    def shared(self, other: "Point") -> Floats:
        """Each component's term in their cosine.

        With orthogonal axes the terms sum to the model's own cosine, less what `dims` leaves out.
        ICA's axes are not, so its terms sum to the cosine between their ICA coordinates.
        """
        pair = self.rotation.transform([self.vector, self._fellow(other).vector])
        pair = pair if self.rotation.orthogonal else unit_rows(pair)
        return np.asarray(pair[0] * pair[1])

    def difference(self, other: "Point") -> Floats:
        """On each component, how far it lies above the other, in standard deviations."""
        return np.asarray(self.standing - self._fellow(other).standing)

    def _fellow(self, other: "Point") -> "Point":
        require_type(other, Point, "rotcore.look_up")
        if other.rotation is not self.rotation:
            raise RotcoreError("Look both up in the same rotation.")
        return other


def terms_of(model: Embedding, query: str) -> list[tuple[int, int]]:
    """The sign and the row of each word in "king - man + woman"."""
    if rows := rows_for(model, query):
        return [(1, rows[0])]
    missing = [query.strip()]
    # A hyphen alone makes no sum: "well-being" may just be missing.
    for operator in OPERATORS if re.search(r"[+−]|(^|\s)[-–]", query) else ():
        terms, sign = [], 1
        for piece in filter(None, (each and each.strip() for each in re.split(operator, query))):
            if piece in "-+−–":
                sign = sign if piece == "+" else -sign
            else:
                terms.append((sign, piece, rows_for(model, piece)))
                sign = 1
        absent = [word for _, word, rows in terms if not rows]
        if terms and not absent:
            return [(sign, rows[0]) for sign, _, rows in terms]
        if absent and sum(map(len, absent)) < sum(map(len, missing)):
            missing = absent
    verb = "are" if missing[1:] else "is"
    names = ", ".join(map(quoted, missing[:8]))
    raise MissingError(f"{names} {verb} not among these {len(model):,} words.", missing)


def vector_of(model: Embedding, query: str, encode: Encode) -> tuple[str, list[int], Floats]:
    """Its label, the rows that it is made of, and its unit vector."""
    if not model.holds_texts:
        terms = terms_of(model, query)
        rows = [row for _, row in terms]
        total = np.array([sign for sign, _ in terms]) @ model.unit(rows)
        label = " ".join(f"{'+' if sign > 0 else '−'} {model.words[row]}" for sign, row in terms)
        if np.linalg.norm(total) < 1e-5:
            raise RotcoreError(f"{quoted(query)} adds up to nothing.")
        return label.removeprefix("+ "), rows, unit_rows(total).astype(np.float32)
    if (row := model.rows_by_id.get(query)) is not None:
        return model.words[row], [row], model.unit([row])[0]
    if not query.strip() or (vector := encode(model, query)) is None:
        raise MissingError(
            "The vectors came without their encoder, and no text has the words of "
            f"{quoted(query)}.",
            [query],
        )
    return query, [], unit_rows(vector)


def standing_of(rotation: Rotation, vector: Floats) -> Floats:
    means, deviations = rotation.moments
    return np.asarray((rotation.transform(vector) - means) / deviations)


def point_of(rotation: Rotation, query: str | Sequence[str], encode: Encode) -> Point:
    require_type(rotation, Rotation, "rotcore.rotate")
    model, (means, deviations) = rotation.model, rotation.moments
    if isinstance(query, str):
        label, rows, vector = vector_of(model, query, encode)
        if query in model.index and label != query:  # a token that was asked for as it is spelled
            label, rows, vector = query, [model.index[query]], model.unit([model.index[query]])[0]
        return Point(rotation, label, rows, vector, standing_of(rotation, vector))
    matches = {item: rows_for(model, item) for item in as_words(query, "What is looked up")}
    missing = [item for item, found in matches.items() if not found]
    if not (rows := list(dict.fromkeys(row for found in matches.values() for row in found))):
        raise MissingError(f"Not found: {some_of(missing)}.", missing)
    inside = rotation.transform(model.vectors[rows]).mean(axis=0, dtype=np.float64)
    gap = (inside - means) * len(model) / max(len(model) - len(rows), 1)
    vector = unit_rows(model.unit(rows).mean(axis=0))
    return Point(rotation, some_of(list(matches)), rows, vector, gap / deviations, missing)
