"""One self-contained HTML page with every component and the plots."""

from markupsafe import Markup

from rotcore.components.annotations import Annotation
from rotcore.components.component import Component
from rotcore.components.rotation import source_scores
from rotcore.methods.chance import chance
from rotcore.present.figures import charts, screen
from rotcore.present.html import poles
from rotcore.present.html.displays import PoleOptions
from rotcore.present.html.notebook import styled
from rotcore.present.html.tags import heading, number, tag
from rotcore.present.report import Report

PLOT_HEIGHT = 300
"""The pixels of height for a plot that sets none. plotly's default needs a parent with one."""

PAGE = Markup("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 72rem; margin: 2rem auto; padding: 0 1rem; color: #22232a }}
.plots {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 2rem }}
.plots > div {{ min-width: 0 }}
article {{ padding: 1rem 0.5rem; break-inside: avoid }}
article:target {{ background: #f3f1fc }}
</style>
{body}
</html>
""")


def html_page(report: Report) -> bytes:
    model = report.rotation.model
    by_chance = chance(model)
    about = (
        f"{report.caption} {' '.join(model.remarks)} Random directions have a coherence of "
        f"{number(by_chance['coherence'])} and a normalized interpretability of "
        f"{number(by_chance['normalized_interpretability'])}."
    )
    parts = [heading(report.title, about, level=1), tag("div.plots", Markup(_plots(report)))]
    parts += (_component(report, component, note) for component, _, note in report.entries())
    return PAGE.format(title=report.title, body=styled(parts)).encode()


def _component(report: Report, component: Component, annotation: Annotation) -> Markup:
    """Return a component's article, with its title, scores, annotation and poles."""
    k, name = component.k, annotation.name.strip()
    title = tag("a", str(k), href=f"#{k}") + " " + tag("bdi", name or component.title)
    scores = (f"{each.replace('_', ' ')} {value:,.3f}" for each, value in report.scores(k).items())
    facts = [component.title if name else "", report.in_english(component.description.leading)]
    return tag(
        "article.stack",
        heading(title, " · ".join(filter(None, [*facts, component.theme, *scores]))),
        tag("p.note", annotation.text) if annotation.text else "",
        poles.both(component, PoleOptions(with_glosses=report.has_glosses)),
        id=k,
    )


def _plots(report: Report) -> str:
    """Return the HTML of the rotation's plots. Only the first carries plotly's script."""
    rotation = report.rotation
    source = source_scores(rotation.model, rotation.source_dims)
    figures = [charts.singular_values(rotation)]
    comparable = ["interpretability"] if rotation.coder.keeps_cosines else []
    for score in [*comparable, "normalized_interpretability"]:
        title, values = score.replace("_", " ").capitalize(), getattr(rotation, score)
        log = score == "interpretability"
        figures.append(
            charts.against_source(title, source[score], rotation.method, values, log=log)
        )
    return "".join(
        screen.drawn(figure)
        .update_layout(template="plotly_white")
        .to_html(
            full_html=False,
            include_plotlyjs=index == 0,
            config=screen.config(figure),
            div_id=f"plot-{index}",
            default_height=PLOT_HEIGHT,
        )
        for index, figure in enumerate(figures)
    )
