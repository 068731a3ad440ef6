"""A picture as an SVG, PDF or PNG file."""

from rotcore.present.figures.kinds import Picture

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
"""The media type of each ending."""


def printed(picture: Picture, ending: str) -> bytes:
    """Return the file's content, which is the same each time. Any thread may call this."""
    from rotcore.present.figures import paper

    return paper.printed(picture, ending)
