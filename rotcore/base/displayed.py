"""What a notebook shows for a result."""

from types import ModuleType


def _notebook() -> ModuleType:
    # This imports from a higher layer, so it waits until a notebook asks for a picture.
    from rotcore.present.html import notebook

    return notebook


class Displayed:
    """A base class for results that draw themselves in a notebook."""

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return dict(_notebook().plot(self))
