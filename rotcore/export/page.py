"""One self-contained HTML page with every component and the plots."""

from html import escape
from string import Template

from rotcore import charts
from rotcore.components import Pole, legible
from rotcore.components.descriptions import Description
from rotcore.export.report import Report
from rotcore.rotations import rotate

PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$title</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #22232a }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
.plots, .poles { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)) }
.plots, .poles { gap: .5rem 2rem } .plots { margin: 1.5rem 0 } .plots > div { min-width: 0 }
section { border-top: 1px solid #ddd; padding: .8rem .5rem; break-inside: avoid }
section:target { background: #f3f1fc }
h2 { font-size: 1rem; margin: 0 } h2 a { color: $accent; margin-right: .5rem }
p { margin: .3rem 0 } small { color: #666a73; display: block }
.note { white-space: pre-wrap; font-style: italic }
.negative, .positive { border-left: 3px solid $negative; padding-left: .7rem }
.positive { border-color: $positive }
</style>
<h1>$title</h1>
<p>$caption Negative poles are on the left, in blue.</p>
<div class="plots">$plots</div>
$sections
</html>
""")


def html_page(report: Report) -> bytes:
    sections = []
    for component, description, note in report.entries():
        k = component.k
        scores = " · ".join(
            f"{name.replace('_', ' ')} {value:,.3f}" for name, value in report.scores(k).items()
        )
        poles = "".join(_pole(pole, description) for pole in component.poles)
        title = escape(note.name or description.title)
        sections.append(
            f'<section id="{k}"><h2><a href="#{k}">{k}</a><bdi>{title}</bdi></h2>'
            f'<small>{scores}</small><p class="note">{escape(note.text)}</p>'
            f'<div class="poles">{poles}</div></section>'
        )
    return PAGE.substitute(
        title=escape(report.title),
        caption=escape(" ".join([report.caption, *report.rotation.model.remarks])),
        plots=_plots(report),
        sections="\n".join(sections),
        accent=charts.ACCENT,
        negative=charts.NEGATIVE,
        positive=charts.POSITIVE,
    ).encode()


def _pole(pole: Pole, description: Description) -> str:
    words = "; ".join(
        ", ".join(f"<bdi>{escape(legible(word))}</bdi>" for word in cluster)
        for cluster in pole.clusters
    )
    labels = "".join(f"<small>{escape(str(label))}</small>" for label in description.of(pole.sign))
    return f'<p class="{pole.name}">{words}{labels}</p>'


def _plots(report: Report) -> str:
    rotation = report.rotation
    source = rotate(rotation.model, "source", rotation.dims)
    figures = [charts.singular_values(rotation.singular_values, rotation.method, rotation.norms)]
    for score in ("interpretability", "normalized_interpretability")[not rotation.orthogonal :]:
        title, values = score.replace("_", " ").capitalize(), getattr(rotation, score)
        log = score == "interpretability"
        figures.append(
            charts.against_source(title, getattr(source, score), rotation.method, values, log=log)
        )
    return "".join(
        figure.update_layout(template="plotly_white").to_html(
            full_html=False,
            include_plotlyjs=index == 0,
            config=charts.config(figure),
            div_id=f"plot-{index}",
            default_height=300,
        )
        for index, figure in enumerate(figures)
    )
