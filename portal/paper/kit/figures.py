"""A figure as PDF or PNG. Matplotlib is slow to import, so that waits for the first figure."""

from collections.abc import Iterable

from portal.paper.kit.model import Figure


def draw_figure(figure: Figure, extension: str = "png") -> bytes:
    return draw_figures(figure, [extension])[extension]


def draw_figures(figure: Figure, extensions: Iterable[str]) -> dict[str, bytes]:
    """One drawing in several formats, by extension."""
    from portal.paper.kit.drawing import draw

    return draw(figure, extensions)
