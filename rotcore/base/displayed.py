"""What a notebook shows for a result."""


class Displayed:
    def _repr_html_(self) -> str:
        from rotcore.present.html.notebook import html  # against the flow, and only in a notebook

        return html(self)
