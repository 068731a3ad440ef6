"""The rules of links. An address is the whole state of a view."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlencode

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import quoted
from rotcore.components.anchors import LINK_WORDS
from rotcore.components.rotation import TOP
from rotcore.methods.dimensions import ALL, AUTO, Dims
from rotcore.methods.table import METHODS
from rotcore.present.html.tags import LONGEST_LINKED
from rotcore.questions.targets import KINDS
from rotcore.sources.erased import ERASED_ID, LONGEST_ID
from rotcore.sources.samples import BIGRAMS, DEFAULT_MODEL, RETRAINED_PAIR, SAMPLES, VOCABULARY
from rotcore.sources.source import Default

Query = Mapping[str, list[str]]

MOST_TOP = 100
LONGEST_TEXT = LONGEST_LINKED
LONGEST_TITLE = 120
LONGEST_LIST = 4000
MOST_PICKS = 100
PICKS = re.compile(rf"[0-9]{{1,5}}(,[0-9]{{1,5}}){{0,{MOST_PICKS - 1}}}")
COMMON_WORDS = "none"
"""In place of a dictionary."""
SORTS = ("number", "coherence", "interpretability", "clusters", "stability")


class BadSettingError(RotcoreError):
    def __init__(self, name: str, value: object, expected: str) -> None:
        super().__init__(
            f"In this link, {name} is {quoted(str(value))}, but it must be {expected}."
        )
        self.name = name


@dataclass(frozen=True)
class Setting:
    default: Any
    expected: str
    parse: Callable[[str], Any]
    is_valid: Callable[[Any], bool]

    def accepts(self, text: str) -> bool:
        try:
            return self.is_valid(self.parse(text))
        except ValueError:
            return False

    def refusal(self, name: str, text: str) -> str | None:
        if self.accepts(text):
            return None
        found = f"{len(text):,}" if "characters" in self.expected else quoted(text)
        return f"The {name} must be {self.expected}, not {found}."


def _whole(default: Any, least: int, most: int | None = None, or_all: bool = False) -> Setting:
    expected = f"a whole number from {least}{f' to {most}' if most else ''}"
    return Setting(
        default,
        f"{expected}, or all" if or_all else expected,
        lambda text: None if or_all and text == "all" else int(text),
        lambda value: value is None or least <= value <= (most or value),
    )


def _or_auto(setting: Setting) -> Setting:
    """Its default depends on the model, and is written into the address once that is open."""
    return Setting(
        AUTO,
        f"{setting.expected}, or auto",
        lambda text: AUTO if text == AUTO else setting.parse(text),
        lambda value: value == AUTO or setting.is_valid(value),
    )


def _one_of(*choices: str) -> Setting:
    return Setting(choices[0], f"one of {', '.join(choices)}", str, lambda value: value in choices)


def _text(default: str = "", longest: int = LONGEST_TEXT) -> Setting:
    return Setting(
        default, f"at most {longest:,} characters", str, lambda text: len(text) <= longest
    )


SETTINGS = {
    "model": _text(DEFAULT_MODEL, LONGEST_ID),
    "a": _text(RETRAINED_PAIR[0], LONGEST_ID),
    "b": _text(RETRAINED_PAIR[1], LONGEST_ID),
    "words": _whole(Default.WORDS, 1, or_all=True),
    "method": Setting("svd", f"one of {', '.join(METHODS)}", str, METHODS.__contains__),
    "dims": _or_auto(_whole(None, 1, or_all=True)),
    "b_dims": _or_auto(_whole(None, 1, or_all=True)),
    "k": _whole(0, 0),
    "j": _whole("", 0),
    "top": _whole(TOP, 1, MOST_TOP),
    "threshold": _or_auto(
        Setting(None, "a cosine from -1 to 1", float, lambda value: -1 <= value <= 1)
    ),
    "gloss": Setting("", "off", str, lambda value: value == "off"),
    "stability": Setting("", "on", str, lambda value: value == "on"),
    "by": _text(),
    "as": Setting("", f"one of {', '.join(KINDS)}", str, lambda value: value in KINDS),
    "title": _text(longest=LONGEST_LIST),
    "scale": _one_of("linear", "log"),
    "sort": _one_of(*SORTS),
    "q": _text(),
    "label": _text(),
    "pick": Setting(
        "",
        f"up to {MOST_PICKS} numbers of components, with commas between",
        str,
        lambda text: bool(PICKS.fullmatch(text)),
    ),
    "page": _whole(1, 1),
    "word": _text(),
    "other": _text(),
    "list": _text(longest=LONGEST_LIST),
    "lists": _text(longest=LONGEST_LIST),
    "x": _text(longest=LONGEST_LIST),
    "y": _text(longest=LONGEST_LIST),
    "match": _one_of("exact", "loose"),
    "dictionary": _text(),
    "training": _text(),
    "was": _text(),
    "data": _text(BIGRAMS.name),
    "vocabulary": _whole(VOCABULARY, 2),
    "rows": _whole(20, 1),
    "columns": _whole(20, 1),
    "shares": _one_of("observed", "fitted"),
    "row": _whole(0, 0),
    "column": _whole(0, 0),
}
ROTATION = ("model", "words", "method", "dims")
CARRIED = (*ROTATION, "top", "threshold", "stability", "gloss", "by", "as")
"""They follow the visitor from screen to screen."""
# A change to one of these makes the settings that name a place meaningless.
RENUMBERING = {
    *ROTATION,
    "b_dims",
    "a",
    "b",
    "match",
    "dictionary",
    "data",
    "vocabulary",
    "rows",
    "columns",
}
OVERVIEW_METHOD = "ica"
OF_TOPICS = ("overview", "explain", "place", "erase")
"""They open on that method: SVD has a few dozen contrasts, and little to name."""
STANDALONE = ("compare", "coclusters")
"""They have models of their own, so the open model is not carried into them."""
PLACES = ("k", "j", "row", "column", "page", "label", "pick")
FOLLOWED = ("k", "x", "y", "pick")
"""They hold numbers of components, which ui/following.py finds again in another rotation."""


def href(screen: str, values: Mapping[str, Any]) -> str:
    query = urlencode(written(values), doseq=True, safe=":/@,")
    return ("./" if screen == "choose" else screen) + (f"?{query}" if query else "")


def written(values: Mapping[str, Any]) -> dict[str, Any]:
    ordered = {name: values[name] for name in SETTINGS if name in values} | dict(values)
    return {
        name: value if isinstance(value, list) else "all" if value is None else str(value)
        for name, value in ordered.items()
        if value not in ("", []) and not _is_open(name, value)
    }


def _is_open(name: str, value: object) -> bool:
    """Whether the model is still to decide it."""
    return isinstance(value, Default) or (name in ("dims", "b_dims", "threshold") and value == AUTO)


class Link:
    """A screen's settings, read from its address."""

    def __init__(self, screen: str, names: Iterable[str], query: Query) -> None:
        self.screen = screen
        for name in query.keys() - SETTINGS.keys():  # others' tracking tags are let be
            if meant := get_close_matches(name, SETTINGS, 1, 0.8):
                raise BadSettingError(name, query[name][-1], f"spelled {meant[0]}")
        self.values = {name: _read(name, query.get(name, [])) for name in names}
        if screen in OF_TOPICS and "method" not in query:
            self.values["method"] = OVERVIEW_METHOD
        self.automatic: dict[str, Dims] = {}
        """Each method's own choice of dimensions, as far as it is known."""
        self.most_dims: dict[str, int] = {}
        """The most dimensions that each method can take, once the model is open."""
        self.numbered_in = ""
        """The name of the open rotation, on a screen that follows its components to the next."""
        if self.values.keys() & FOLLOWED:
            self.values["was"] = _read("was", query.get("was", []))
        if "title" in self.values:
            self.values["anchor"] = query.get("anchor", [])[:LINK_WORDS]

    @staticmethod
    def default(name: str) -> Any:
        return SETTINGS[name].default

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    @property
    def is_automatic(self) -> bool:
        """Then the dimensions are chosen anew when the method or the words change."""
        return self["method"] in self.automatic and self.automatic[self["method"]] == self["dims"]

    def below(self, name: str, count: int) -> int:
        """A setting that must number one of `count` things, from 0."""
        if self[name] >= count:
            raise BadSettingError(name, self[name], f"from 0 to {count - 1}")
        return int(self[name])

    def differs_from(self, query: Query, found: Collection[str]) -> bool:
        """Whether the address lacks a setting, or has another value for one that was `found`."""
        return any(
            name not in query or (name in found and query[name][-1] != value)
            for name, value in written(self.values).items()
        )

    def changed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(self.values)
        if RENUMBERING & changes.keys():
            values |= {name: SETTINGS[name].default for name in PLACES if name in values}
            values |= {name: "" for name in "xy" if values.get(name, "").isdecimal()}
            values |= {"k": ""} if self.screen == "compare" else {}  # it opens on its best pair
            values |= self._to_follow(changes)
        if (RENUMBERING | {"k"}) & changes.keys():
            values |= {"title": "", "anchor": [], "j": ""}
        if {"model", "a", "b"} & changes.keys():
            values |= {"words": Default.WORDS, "dims": AUTO, "threshold": AUTO, "stability": ""}
        elif "dims" in values and self.is_automatic:
            method = changes.get("method", self["method"])
            has_other_rows = bool({"words", "match", "dictionary"} & changes.keys())
            is_recounted = has_other_rows and METHODS[method].dims_rule is not ALL
            values["dims"] = AUTO if is_recounted else self.automatic[method]
        elif isinstance(dims := values.get("dims"), int):
            is_too_many = dims > self.most_dims.get(changes.get("method", ""), dims)
            values["dims"] = AUTO if is_too_many else dims
        if {"a", "b", "words", "method", "dims", "match", "dictionary"} & changes.keys():
            values["b_dims"] = AUTO
            if self.is_automatic and "b_dims" in self.values and self["b_dims"] != AUTO:
                values["dims"] = AUTO
        if {"a", "b"} & changes.keys():
            # The usual method depends on the models.
            values |= {
                "dictionary": "",
                "method": "" if self["method"] == "svd" else self["method"],
            }
        if {"model", "by"} & changes.keys():
            values |= {"by": "", "as": ""}
        if "model" in changes:
            values["word"] = ""
        if "data" in changes:  # the numbers of classes start from the table's size
            values = {}
        if {"sort", "q", "label"} & changes.keys():
            values["page"] = 1
        return {name: values[name] for name in values if name in self.values} | dict(changes)

    def numbers(self) -> dict[str, list[int]]:
        """Return the components that each setting names, for the settings that name any."""
        texts = {name: str(self.values.get(name, "")) for name in FOLLOWED}
        return {
            name: list(dict.fromkeys(map(int, text.split(","))))
            for name, text in texts.items()
            if text.isdecimal() or (name == "pick" and text)
        }

    def _to_follow(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Return the numbers that outlast these changes, with the rotation that they belong to."""
        kept = {name: self[name] for name in self.numbers()}
        if self.numbered_in and kept and not changes.keys() & {"model", *FOLLOWED}:
            return kept | {"was": self.numbered_in}
        return {"was": ""}

    def to(self, screen: str | None = None, /, **changes: Any) -> str:
        """The address of this view with some changes, or of another screen on the same rotation."""
        values = self.changed(changes)
        if screen not in (None, self.screen):
            values = {
                name: value for name, value in values.items() if name in CARRIED or name in changes
            }
        return href(screen or self.screen, values)


def _read(name: str, texts: list[str]) -> Any:
    setting = SETTINGS[name]
    if not texts or (texts[-1] == "" and setting.default == ""):
        return setting.default
    if not setting.accepts(texts[-1]):
        raise BadSettingError(name, texts[-1], setting.expected)
    return setting.parse(texts[-1])


@dataclass
class Trail:
    """Where a visitor has been, from which the navigation's addresses follow."""

    visited: dict[str, Query] = field(default_factory=dict)
    carried: Query = field(default_factory=dict)
    """The settings of the rotation that is open."""
    reading: Query = field(default_factory=dict)
    """Those that were last used on a screen that takes any method as it is."""
    earlier_model: str = ""

    def visit(self, screen: str, query: Query) -> None:
        self.visited[screen] = query
        if screen in STANDALONE:
            return
        carried = {name: values for name, values in query.items() if name in CARRIED}
        if "model" in self.carried and self.carried["model"] != carried.get("model"):
            self.earlier_model = self.carried["model"][-1]
        self.carried = carried
        if screen not in OF_TOPICS:
            self.reading = carried

    def address(self, screen: str) -> str:
        """Return a screen's last address if that was of the open rotation, or else a new one."""
        last = self.visited.get(screen, {})
        if screen == "compare":
            return href(screen, self._comparison(last))
        if screen in STANDALONE:
            return href(screen, last)
        carried = self._for_topics(self.carried) if screen in OF_TOPICS else self._for_reading()
        is_same = all(last.get(name) == carried.get(name) for name in ROTATION)
        return href(screen, {**last, **carried} if is_same else carried)

    @staticmethod
    def _for_topics(carried: Query) -> Query:
        """Return the settings with a method that finds topics, if theirs does not."""
        method = METHODS.get(carried.get("method", ["svd"])[-1])
        if method and method.finds_topics:
            return carried
        kept = {name: values for name, values in carried.items() if name != "dims"}
        return kept | {"method": [OVERVIEW_METHOD]}

    def _for_reading(self) -> Query:
        """Return the open settings, but undo a change of method that the navigation itself made."""
        switched = self._for_topics(self.reading)
        deciding = ("model", "words", "method")
        if switched is self.reading or any(
            switched.get(n) != self.carried.get(n) for n in deciding
        ):
            return self.carried
        kept = {name: values for name, values in self.carried.items() if name not in ROTATION}
        return kept | {name: self.reading[name] for name in ROTATION if name in self.reading}

    def _comparison(self, last: Query) -> Query:
        """Return the last comparison if the open model is in it, or else one that starts there."""
        model = self.carried.get("model", [DEFAULT_MODEL])[-1]
        if model in (*last.get("a", ()), *last.get("b", ())) or (last and not self.carried):
            return last
        return {"a": [model], "b": [counterpart(model, self.earlier_model)]}


def counterpart(model: str, earlier: str) -> str:
    """Return what a model is first compared with: its original, its twin, or the one before it."""
    if erased := ERASED_ID.fullmatch(model):
        return erased[2]
    if model in RETRAINED_PAIR:
        return next(each for each in RETRAINED_PAIR if each != model)
    return earlier or next(name for name in SAMPLES if name != model)
