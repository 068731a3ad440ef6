"""The address is the whole state of a view."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from rotcore.components import THRESHOLD, TOP
from rotcore.components.anchors import ANCHOR_WORDS
from rotcore.components.notes import LONGEST_NAME
from rotcore.errors import RotcoreError, quoted
from rotcore.rotations.methods import METHODS
from rotcore.sources import Default
from rotcore.sources.samples import BIGRAMS, DEFAULT_MODEL, RETRAINED_PAIR
from rotcore.ui.markup import plain

MOST_TOP = 100
LONGEST_LIST = 4000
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


def _whole(default: Any, least: int, most: int | None = None, or_all: bool = False) -> Setting:
    expected = f"a whole number from {least}" + f" to {most}" * bool(most) + ", or all" * or_all
    return Setting(
        default,
        expected,
        lambda text: None if or_all and text == "all" else int(text),
        lambda value: value is None or least <= value <= (most or value),
    )


def _one_of(*choices: str) -> Setting:
    return Setting(choices[0], f"one of {', '.join(choices)}", str, lambda value: value in choices)


def _text(default: str = "", longest: int = 1000) -> Setting:
    return Setting(
        default, f"at most {longest:,} characters", str, lambda text: len(text) <= longest
    )


SETTINGS = {
    "model": _text(DEFAULT_MODEL),
    "a": _text(RETRAINED_PAIR[0]),
    "b": _text(RETRAINED_PAIR[1]),
    "words": _whole(Default.WORDS, 1, or_all=True),
    "method": _one_of("svd", *(name for name in METHODS if name != "svd")),
    "dims": _whole(None, 1, or_all=True),
    "k": _whole(0, 0),
    "top": _whole(TOP, 1, MOST_TOP),
    "threshold": Setting(THRESHOLD, "a cosine from -1 to 1", float, lambda value: -1 <= value <= 1),
    "stability": Setting("", "on", str, lambda value: value == "on"),
    "title": _text(longest=LONGEST_NAME),
    "scale": _one_of("linear", "log"),
    "sort": _one_of(*SORTS),
    "q": _text(),
    "label": _text(),
    "page": _whole(1, 1),
    "word": _text(),
    "other": _text(),
    "list": _text(longest=LONGEST_LIST),
    "match": _one_of("exact", "loose"),
    "data": _text(BIGRAMS.name),
    "vocabulary": _whole(1000, 2),
    "rows": _whole(20, 1),
    "columns": _whole(20, 1),
    "shares": _one_of("observed", "fitted"),
    "row": _whole(0, 0),
    "column": _whole(0, 0),
}
ROTATION = ("model", "words", "method", "dims")
CARRIED = (*ROTATION, "top", "threshold", "stability")
"""They follow the visitor from screen to screen."""
# A change to one of these makes the settings that name a place meaningless.
RENUMBERING = {*ROTATION, "a", "b", "match", "data", "vocabulary", "rows", "columns"}
PLACES = ("k", "row", "column", "page", "label")


def href(screen: str, values: Mapping[str, Any]) -> str:
    query = urlencode(_written(values), doseq=True, safe=":/@")
    return ("./" if screen == "choose" else screen) + f"?{query}" * bool(query)


def _written(values: Mapping[str, Any]) -> dict[str, Any]:
    ordered = {name: values[name] for name in SETTINGS if name in values} | dict(values)
    return {
        name: value if isinstance(value, list) else "all" if value is None else str(value)
        for name, value in ordered.items()
        if value not in ("", []) and not isinstance(value, Default)
    }


class Link:
    """A screen's settings, read from the address."""

    def __init__(self, screen: str, names: Iterable[str]) -> None:
        self.screen = screen
        if refusal := st.session_state.pop("refused setting", None):
            st.toast(plain(refusal))
        for name in set(st.query_params) - set(SETTINGS):  # others' tracking tags are let be
            if meant := get_close_matches(name, SETTINGS, 1, 0.8):
                raise BadSettingError(name, st.query_params[name], f"spelled {meant[0]}")
        self.values = {name: self._read(name) for name in names}
        if "title" in self.values:
            self.values["anchor"] = st.query_params.get_all("anchor")[:ANCHOR_WORDS]

    @staticmethod
    def _read(name: str) -> Any:
        setting, text = SETTINGS[name], st.query_params.get(name)
        if text is None or (text == "" and setting.default == ""):
            return setting.default
        if not setting.accepts(text):
            raise BadSettingError(name, text, setting.expected)
        return setting.parse(text)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def below(self, name: str, count: int) -> int:
        """A setting that must number one of `count` things, from 0."""
        if self[name] >= count:
            raise BadSettingError(name, self[name], f"from 0 to {count - 1}")
        return int(self[name])

    def settle(self, **found: Any) -> None:
        """Write every setting into the address, so that no later default can change this view."""
        self.values |= found
        written = _written(self.values)
        if any(
            name not in st.query_params
            or (name in found and st.query_params[name] != written[name])
            for name in written
        ):
            st.query_params.from_dict(written)

    def _changed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(self.values)
        if RENUMBERING & changes.keys():
            values |= {name: SETTINGS[name].default for name in PLACES if name in values}
        if (RENUMBERING | {"k"}) & changes.keys():
            values |= {"title": "", "anchor": []}
        if {"model", "a", "b"} & changes.keys():
            values |= {"words": Default.WORDS, "dims": None, "stability": ""}
        if {"sort", "q", "label"} & changes.keys():
            values["page"] = 1
        return {name: value for name, value in values.items() if name in self.values} | dict(
            changes
        )

    def to(self, screen: str | None = None, /, **changes: Any) -> str:
        """The address of this view with some changes, or of another screen on the same rotation."""
        values = self._changed(changes)
        if screen not in (None, self.screen):
            values = {
                name: value for name, value in values.items() if name in CARRIED or name in changes
            }
        return href(screen or self.screen, values)

    def go(self, **changes: Any) -> None:
        """Change the address. For callbacks, or before st.rerun()."""
        self.values = self._changed(changes)
        st.query_params.from_dict(_written(self.values))

    def bound(
        self, name: str, shown: Any = ..., to_setting: Callable[[Any], Any] | None = None
    ) -> dict[str, Any]:
        """Arguments that make a widget show a setting and change it."""
        key = f"setting-{name}"
        st.session_state[key] = self[name] if shown is ... else shown

        def changed() -> None:
            value = st.session_state[key]
            value = to_setting(value) if to_setting else value
            if isinstance(value, str) and value and not SETTINGS[name].accepts(value):
                st.session_state["refused setting"] = (
                    f"{name} must be {SETTINGS[name].expected}, not {quoted(value)}."
                )
            else:
                self.go(**{name: value})

        return {"key": key, "on_change": changed}
