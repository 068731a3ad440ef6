"""The table of components."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from rotcore.arrays import Floats
from rotcore.components.annotations import Annotation
from rotcore.components.descriptions import Description
from rotcore.ui import poles, stability
from rotcore.ui.markup import bar, number, tag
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


@dataclass(frozen=True)
class Table:
    view: View
    clusters: Mapping[int, Sequence[Sequence[list[str]]]]
    """The components to choose from, each with its two poles."""
    descriptions: Sequence[Description] | None = None
    annotations: Mapping[int, Annotation] = field(default_factory=dict)
    stability: Floats | None = None
    found: Collection[str] = ()

    @property
    def meanings(self) -> dict[str, str]:
        return MEANINGS | {"stability": stability.meaning(self.view)}

    def scores(self) -> dict[str, Floats]:
        rotation = self.view.rotation
        scores = {
            "coherence": rotation.coherence,
            "interpretability": rotation.normalized_interpretability,
        }
        return scores if self.stability is None else scores | {"stability": self.stability}

    def matching(self, label: str, query: str, sort: str) -> list[int]:
        chosen = [k for k in self.clusters if not label or label in self._labels(k)]
        chosen = [k for k in chosen if not query or self._mentions(k, query.casefold())]
        if sort == "clusters":
            return sorted(chosen, key=lambda k: fewest_clusters(self.clusters[k]))
        scores = self.scores().get(sort)
        return chosen if scores is None else sorted(chosen, key=lambda k: -scores[k])

    def _labels(self, k: int) -> set[str]:
        return self.descriptions[k].names if self.descriptions else set()

    def _mentions(self, k: int, query: str) -> bool:
        words = (word for pole in self.clusters[k] for cluster in pole for word in cluster)
        annotation = self.annotations.get(k)
        own = [annotation.name, annotation.text] if annotation else []
        in_label = any(f" {query} " in f" {label.casefold()} " for label in self._labels(k))
        return (
            in_label
            or query in " ".join(own).casefold()
            or any(word in self.found for word in words)
        )

    def html(self, shown: Sequence[int], with_scores: bool = True) -> Markup:
        scores = self.scores() if with_scores else {}
        link = self.view.link
        headings = [
            tag("th", "#"),
            tag("th.negative", "Negative pole"),
            tag("th.positive", "Positive pole"),
        ]
        for name in ["clusters", *scores] if with_scores else ():
            sorter = tag(
                "a", TITLES[name], " ↓" if link["sort"] == name else "", href=link.to(sort=name)
            )
            headings.append(tag("th.score", sorter, title=self.meanings[name]))
        rows = (self._rows(k, scores, len(headings)) for k in shown)
        return tag("table.components", tag("thead", tag("tr", *headings)), *rows)

    def _rows(self, k: int, scores: Mapping[str, Floats], columns: int) -> Markup:
        description = self.descriptions[k] if self.descriptions else None
        annotation = self.annotations.get(k)
        cells = [tag("th", tag("a.row", str(k), href=self.view.link.to("component", k=k)))]
        for sign, clusters in zip((-1, 1), self.clusters[k], strict=True):
            labels = (
                tag("span.tag", label.name, title=label.evidence)
                for label in (description.of(sign) if description else [])[:4]
            )
            cells.append(
                tag(
                    "td.positive" if sign > 0 else "td.negative",
                    poles.in_line(clusters, self.found),
                    tag("div", *labels),
                )
            )
        if scores:
            cells.append(
                tag(
                    "td.score",
                    " · ".join(str(len(pole)) for pole in self.clusters[k]),
                    data_name="clusters",
                )
            )
        for name, values in scores.items():
            is_stable = name == "stability" and stability.is_stable(self.view, float(values[k]))
            cells.append(
                tag(
                    "td.score",
                    number(values[k], 3 if name == "stability" else 2),
                    " ✓" if is_stable else "",
                    bar(values[k]),
                    data_name=name,
                )
            )
        remark = (
            tag(
                "tr.note",
                tag("th"),
                tag("td", tag("b", annotation.name), " ", annotation.text, colspan=columns - 1),
            )
            if annotation
            else ""
        )
        return tag("tbody", tag("tr", *cells), remark)
