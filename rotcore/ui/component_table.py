"""The table of components."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from rotcore.base.arrays import Floats
from rotcore.components.annotations import Combined, mentioning
from rotcore.methods.stability import Refits
from rotcore.naming.descriptions import Description
from rotcore.naming.keywords import pattern
from rotcore.present.html import poles, texts
from rotcore.present.html.tags import bar, number, tag
from rotcore.ui import stability
from rotcore.ui.links import MOST_PICKS, BadSettingError
from rotcore.ui.opening import View

MEANINGS = {
    "coherence": "the mean cosine among the top 15 words of the better pole",
    "interpretability": "how far the 100 extreme words point one way, from 0 to 1",
    "clusters": "how many each pole falls into; fewer read better",
}


TITLES = {name: name.title() for name in [*MEANINGS, "stability"]} | {
    "interpretability": "Normalized interpretability"
}


def fewest_clusters(poles: Sequence[Sequence[object]]) -> int:
    return min((len(clusters) for clusters in poles if clusters), default=0)


def labels(description: Description) -> set[str]:
    """What the table can be filtered by: themes, too."""
    themes = {description.negative.theme, description.positive.theme}
    return description.label_names | {theme for theme in themes if theme}


def picked(view: View) -> list[int]:
    """In the order of picking."""
    numbers = [int(k) for k in view.link["pick"].split(",") if k]
    if max(numbers, default=0) >= len(view.rotation):
        raise BadSettingError("pick", view.link["pick"], f"numbers below {len(view.rotation)}")
    return list(dict.fromkeys(numbers))


@dataclass(frozen=True)
class ComponentTable:
    view: View
    clusters: Mapping[int, Sequence[Sequence[list[str]]]]
    """The components to choose from, each with its two poles."""
    descriptions: Sequence[Description] = ()
    """Without them, it shows only the words."""
    annotations: Mapping[int, Combined] = field(default_factory=dict)
    refits: Refits | None = None
    found_words: Collection[str] = ()
    by_meaning: Sequence[int] = ()
    """The components that the query finds, best first."""

    @property
    def meanings(self) -> dict[str, str]:
        reworded = {
            name: self.view.model.embedding.reworded(text) for name, text in MEANINGS.items()
        }
        return reworded | {"stability": stability.meaning(self.view)}

    def scores(self) -> dict[str, Floats]:
        rotation = self.view.rotation
        scores = {
            "coherence": rotation.coherence,
            "interpretability": rotation.normalized_interpretability,
        }
        return scores | {"stability": self.refits.stability} if self.refits else scores

    def matching(self, label: str, query: str, sort: str) -> list[int]:
        chosen = list(self.clusters)
        if query:
            own = mentioning(self.annotations, query)
            chosen = [*own, *self.by_meaning, *filter(self._has_found_word, chosen)]
        chosen = [
            k for k in dict.fromkeys(chosen) if not label or label in labels(self.descriptions[k])
        ]
        if sort == "clusters":
            return sorted(chosen, key=lambda k: fewest_clusters(self.clusters[k]))
        scores = self.scores().get(sort)
        return chosen if scores is None else sorted(chosen, key=lambda k: -scores[k])

    def _has_found_word(self, k: int) -> bool:
        words = (word for pole in self.clusters[k] for cluster in pole for word in cluster)
        return any(word in self.found_words for word in words)

    def html(self, shown: Sequence[int]) -> Markup:
        scores = self.scores() if self.descriptions else {}
        link = self.view.link
        headings = [
            tag("th", "#"),
            *([tag("th", "Title")] if self.descriptions else []),
            tag("th.negative", "Negative pole"),
            tag("th.positive", "Positive pole"),
        ]
        for name in self.columns if scores else ():
            sorter = tag(
                "a", TITLES[name], " ↓" if link["sort"] == name else "", href=link.to(sort=name)
            )
            headings.append(tag("th.score", sorter, title=self.meanings[name]))
        if self.descriptions:
            headings.append(tag("th.score", "Pick"))
        rows = (self._rows(k, scores, len(headings)) for k in shown)
        noisy = sum(each.negative.is_noise for each in self.descriptions)
        kind = ".one-sided" if noisy > 0.95 * len(self.clusters) else ""
        return tag(f"table.components{kind}", tag("thead", tag("tr", *headings)), *rows)

    def _rows(self, k: int, scores: Mapping[str, Floats], columns: int) -> Markup:
        cells = [tag("th", tag("a.row", str(k), href=self.view.link.to("component", k=k)))]
        if self.descriptions:
            cells += [self._title(k), self._pole(k, -1), self._pole(k, 1)]
            cells += [*self._scores(k, scores), self._pick(k)]
        else:
            cells += [self._pole(k, -1), self._pole(k, 1)]
        notes = (
            tag(
                "tr.note",
                tag("th"),
                tag("td", tag("b", each.name), " ", each.text, colspan=columns - 1),
            )
            for each in (self.annotations[k].parts if k in self.annotations else ())
        )
        return tag("tbody", tag("tr", *cells), *notes)

    def _title(self, k: int) -> Markup:
        pole = self.descriptions[k].leading
        if pole.is_noise:
            return tag("td.name", tag("span.muted", pole.title))
        in_english = "" if self.view.link["gloss"] else pole.sample_in_english
        return tag(
            "td.name",
            Markup("{}: ").format(tag("b", tag("bdi", pole.name))) if pole.name else "",
            tag("bdi", pole.sample),
            tag("p.muted", tag("i", in_english)) if in_english not in ("", pole.sample) else "",
        )

    def _pole(self, k: int, sign: int) -> Markup:
        side = "positive" if sign > 0 else "negative"
        if self.view.model.embedding.holds_texts:
            words = self._texts(k, sign)
        else:
            words = poles.in_line(self.clusters[k][sign > 0], self.found_words)
        if not self.descriptions:
            return tag(f"td.{side}", words)
        pole = self.descriptions[k].of(sign)
        if pole.is_noise:
            return tag(f"td.{side}.noise", tag("div", words), title="Noise")
        tags = [tag("span.tag", label.name, title=label.evidence) for label in pole.labels[:3]]
        if pole.name and pole is not self.descriptions[k].leading:
            tags.insert(0, tag("b.tag", tag("bdi", pole.name), title=pole.evidence))
        return tag(f"td.{side}", words, tag("div", *tags))

    def _texts(self, k: int, sign: int) -> Markup:
        """The top two, or the top two with what was searched for."""
        top = dict.fromkeys(self.view.rotation.component(k, 50).poles[sign > 0].words)
        query = self.view.link.values.get("q", "").split()
        marks = pattern(
            query or (self.descriptions[k].of(sign).keywords if self.descriptions else [])
        )
        shown = sorted(top, key=lambda text: not marks.search(text)) if query else list(top)
        return Markup("").join(tag("p.text", texts.excerpt(text, marks, 130)) for text in shown[:2])

    @property
    def columns(self) -> list[str]:
        """Of scores."""
        return [*([] if self.view.model.embedding.holds_texts else ["clusters"]), *self.scores()]

    def _scores(self, k: int, scores: Mapping[str, Floats]) -> Iterator[Markup]:
        counts = " · ".join(str(len(pole)) for pole in self.clusters[k])
        if "clusters" in self.columns:
            yield tag("td.score", counts, data_name="clusters")
        for name, values in scores.items():
            is_stable = name == "stability" and self.refits and self.refits.is_stable[k]
            yield tag(
                "td.score",
                number(values[k], 3 if name == "stability" else 2),
                " ✓" if is_stable else "",
                bar(values[k]),
                data_name=name,
            )

    def _pick(self, k: int) -> Markup:
        now = picked(self.view)
        after = [each for each in now if each != k] if k in now else [*now, k][-MOST_PICKS:]
        toggle = tag(
            "a.pick",
            "✓" if k in now else "+",
            href=self.view.link.to(pick=",".join(map(str, after))),
            aria_label=f"Pick component {k}",
            aria_current="true" if k in now else None,
        )
        return tag("td.score", toggle)
