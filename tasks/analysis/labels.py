"""Where to write each point's name, since Plotly lets labels collide."""

from collections.abc import Sequence

import numpy as np

from scoring.tallies import Numbers

# In pixels, and only estimates: the browser decides the real sizes.
_PLOT = np.array([820, 380])
_LETTER, _LINE, _MARKER = 6.5, 13, 11
_CROWD = 60  # more names than this overlap wherever they go
_SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}


def label_positions(points: Numbers, names: Sequence[str]) -> list[str]:
    """For each (x, y), the side on which its name covers the least of other points and names."""
    if not names:
        return []
    centres = points / np.where(extent := np.ptp(points, axis=0), extent, 1) * _PLOT
    sizes = np.array([(_LETTER * len(name), _LINE) for name in names])
    # A box is its lowest and its highest corner.
    markers = np.stack([centres - _MARKER / 2, centres + _MARKER / 2], axis=1)
    labels, chosen = markers.copy(), [0] * len(names)
    rounds = 3 if len(names) <= _CROWD else 1  # a later one makes way for the later names
    for index in [*range(len(names))] * rounds:
        middles = centres[index] + np.array(list(_SIDES.values())) * (sizes[index] + _MARKER) / 2
        options = np.stack([middles - sizes[index] / 2, middles + sizes[index] / 2], axis=1)
        taken = np.concatenate([markers, np.delete(labels, index, axis=0)])
        lowest, highest = options.min(axis=(0, 1)), options.max(axis=(0, 1))
        is_near = (taken[:, 1] > lowest) & (taken[:, 0] < highest)
        chosen[index] = int(np.argmin(_covered(options, taken[is_near.all(axis=1)]).round()))
        labels[index] = options[chosen[index]]
    return [list(_SIDES)[side] for side in chosen]


def _covered(boxes: Numbers, others: Numbers) -> Numbers:
    lowest = np.maximum(boxes[:, None, 0], others[:, 0])
    highest = np.minimum(boxes[:, None, 1], others[:, 1])
    return np.asarray((highest - lowest).clip(min=0).prod(axis=2).sum(axis=1))
