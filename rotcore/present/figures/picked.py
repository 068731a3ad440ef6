"""Which poles stand for a component in a short list, be it a picture or a table."""

from rotcore.components.annotations import Annotation
from rotcore.components.component import Component, Pole


def listed_poles(component: Component, annotation: Annotation) -> list[tuple[Pole, str]]:
    """Return the poles that are not noise, the positive first, each with the person's name or "".

    A component that is all noise is listed by its leading pole. A person's name for a component
    belongs to that pole alone.
    """
    poles = component.shown_poles[::-1]
    leading = max(poles, key=lambda pole: pole.sign == component.description.sign)
    return [
        (pole, annotation.name.strip() if pole is leading else "")
        for pole in poles
        if pole is leading or not pole.description.is_noise
    ]
