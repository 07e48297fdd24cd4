"""Bradley–Terry strengths: run a beats run b with probability 1 / (1 + exp(b − a)).

Each function takes `wins`, where `wins[..., a, b]` says how often a beat b. Leading axes are fitted
together, so that resampling is one call.
"""

import numpy as np

from scoring.tallies import Mask, Numbers

_MOST_STEPS = 200
_LAST_STEP = 1e-8  # Newton's method then leaves an error of about its square


def strengths(wins: Numbers) -> Numbers:
    """Return the maximum-likelihood strengths, with mean 0. NaN is outside the `main_group`.

    The likelihood has no maximum if some runs won everything against the others. Then one tie is
    added, spread over the `one_sided` comparisons.
    """
    inside = main_group(wins)
    wins = wins * (inside[..., :, None] & inside[..., None, :])
    unanswered = one_sided(wins)
    total = unanswered.sum(axis=(-2, -1), keepdims=True)
    half_a_tie = unanswered / np.where(total > 0, 2 * total, 1)
    return np.where(inside, _fit(wins + half_a_tie + half_a_tie.mT, inside), np.nan)


def main_group(wins: Numbers) -> Mask:
    """Return the largest group of runs that comparisons connect, or none if another is as large."""
    sizes = _reach(wins + wins.mT > 0).sum(axis=-1)
    largest = sizes.max(axis=-1, keepdims=True)
    is_alone = (sizes == largest).sum(axis=-1, keepdims=True) == largest
    inside: Mask = (sizes == largest) & is_alone
    return inside


def one_sided(wins: Numbers) -> Numbers:
    """Return the wins of a over b where no chain of wins leads from b back to a."""
    return wins * ~_reach(wins > 0).mT


def _reach(edges: Mask) -> Mask:
    """Return whether a path leads from a to b."""
    reach = edges | np.eye(edges.shape[-1], dtype=bool)
    while not reach.all():
        steps = reach.astype(np.float32)
        if np.array_equal(further := steps @ steps > 0, reach):
            break
        reach = further
    return reach


def _fit(wins: Numbers, inside: Mask) -> Numbers:
    """Maximise the likelihood by Newton's method. Runs that are not `inside` stay at 0."""
    games, eye = wins + wins.mT, np.eye(wins.shape[-1])
    # Only differences matter, so the Hessian is singular. This term keeps the sum at 0.
    centring = (inside[..., :, None] & inside[..., None, :]) + eye * ~inside[..., None]
    found = np.zeros(inside.shape)
    for _ in range(_MOST_STEPS):
        chance = (1 + np.tanh((found[..., :, None] - found[..., None, :]) / 2)) / 2
        gradient = (wins - games * chance).sum(axis=-1, keepdims=True)
        variance = games * chance * chance.mT
        hessian = eye * variance.sum(axis=-1, keepdims=True) - variance + centring
        step = np.linalg.solve(hessian, gradient)[..., 0]
        # A full step can overshoot. One of this length always raises the likelihood.
        span = np.maximum(np.ptp(step, axis=-1, keepdims=True), np.finfo(float).tiny)
        found += step * (np.log1p(span) / span)
        if span.max() < _LAST_STEP:
            break
    return found
