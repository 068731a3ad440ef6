"""One self-contained HTML page with every component and the plots."""

from pathlib import Path

from rotcore.base.wording import legible, visible
from rotcore.components.rotation import chance, rotate
from rotcore.present.figures import charts, palette, screen
from rotcore.present.report import Report

PAGE = Path(__file__).with_name("page.html")


def html_page(report: Report) -> bytes:
    from jinja2 import Template

    template = Template(
        PAGE.read_text("utf-8"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page: str = template.render(
        report=report,
        plots=_plots(report),
        chance=chance(report.rotation.model),
        charts=palette,
        legible=legible,
        visible=visible,
    )
    return page.encode()


def _plots(report: Report) -> str:
    rotation = report.rotation
    source = rotate(rotation.model, "source", rotation.dims)
    figures = [charts.singular_values(rotation)]
    for score in ("interpretability", "normalized_interpretability")[not rotation.orthogonal :]:
        title, values = score.replace("_", " ").capitalize(), getattr(rotation, score)
        log = score == "interpretability"
        figures.append(
            charts.against_source(title, getattr(source, score), rotation.method, values, log=log)
        )
    return "".join(
        screen.drawn(figure)
        .update_layout(template="plotly_white")
        .to_html(
            full_html=False,
            include_plotlyjs=index == 0,
            config=screen.config(figure),
            div_id=f"plot-{index}",
            default_height=300,
        )
        for index, figure in enumerate(figures)
    )
