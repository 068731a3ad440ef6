"""What a notebook shows for a result."""

from types import ModuleType


def _notebook() -> ModuleType:
    from rotcore.present.html import notebook  # against the flow, and only in a notebook

    return notebook


class Displayed:
    def _repr_html_(self) -> str:
        return str(_notebook().html(self))

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return dict(_notebook().plot(self))
