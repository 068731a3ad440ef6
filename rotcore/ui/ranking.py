"""A ranking of components on the screen, with the visitor's own names."""

from collections.abc import Sequence

import streamlit as st

from rotcore.components.annotations import own_names
from rotcore.components.words import Ranked
from rotcore.present.html.ranking import ranking as table
from rotcore.present.html.tags import tag
from rotcore.ui import markup
from rotcore.ui.annotating import Annotated
from rotcore.ui.links import OVERVIEW_METHOD
from rotcore.ui.opening import View
from rotcore.ui.waiting import at_hand


def ranking(
    view: View,
    ranked: Ranked,
    unit: str,
    sides: Sequence[float] = (),
    owners: Sequence[str] = (),
) -> None:
    descriptions = at_hand(view.overview).descriptions
    names = own_names(Annotated.of(view).attached)
    st.html(table(view.rotation, descriptions, names, view.link.to, ranked, unit, sides, owners))
    noise = sum(descriptions[k].is_noise for k, _ in ranked)
    if view.rotation.method != OVERVIEW_METHOD and 2 * noise > len(ranked):
        topics = tag("a", "See it by ICA", href=view.link.to(method=OVERVIEW_METHOD))
        markup.caption("Most of these are noise. ", topics, ", which finds far more topics.")
