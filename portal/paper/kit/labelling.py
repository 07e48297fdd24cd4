"""Names the points of a scatter plot, with no name over another name or over a point."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

_DISTANCES = (3.5, 10, 18, 28, 40)  # from the point, in points; all but the first get a line
_ANGLES = (0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248)


def label_points(axes: Axes, points: Sequence[tuple[str, float, float]]) -> None:
    """Each label takes the nearest free place. In a crowd with none, it is left out."""
    pixels = axes.figure.dpi / 72
    to_data = axes.transData.inverted()
    spots = [axes.transData.transform((x, y)) for _, x, y in points]
    taken = np.array([[*(spot - 2 * pixels), *(spot + 2 * pixels)] for spot in spots])
    for (label, x, y), spot in zip(points, spots, strict=True):
        text = axes.text(x, y, label, fontsize=6, ha="center", va="center")
        size = np.array(text.get_window_extent().size) + pixels
        for distance, edge, box in _places(spot, size, pixels):
            apart = (taken[:, :2] >= box.max).any(axis=1) | (taken[:, 2:] <= box.min).any(axis=1)
            if apart.all() and axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max):
                text.set_position(tuple(to_data.transform(box.get_points().mean(axis=0))))
                taken = np.vstack([taken, box.extents])
                if distance > _DISTANCES[0]:
                    line = to_data.transform([spot, edge]).T
                    axes.plot(*line, c="0.65", lw=0.4, zorder=1, scalex=False, scaley=False)
                break
        else:
            text.remove()


def _places(
    spot: np.ndarray, size: np.ndarray, pixels: float
) -> Iterator[tuple[float, np.ndarray, Bbox]]:
    """Boxes around a spot, nearest first, each with the point of its edge that faces the spot."""
    for distance in _DISTANCES:
        for angle in map(math.radians, _ANGLES):
            direction = np.array([math.cos(angle), math.sin(angle)])
            edge = spot + direction * distance * pixels
            centre = edge + np.sign(direction.round(3)) * size / 2
            yield distance, edge, Bbox([centre - size / 2, centre + size / 2])
