"""From trials to p-values, and the allowance for having few units."""

import numpy as np

from scoring.tallies import Numbers

LEVEL = 0.05
SAME = 1e-10  # relative to the values: sums taken in another order differ in their last bits


def p_values(trials: Numbers, observed: Numbers, slack: float = SAME) -> Numbers:
    """(b + 1) / (B + 1), where b of the B trials reach the observed statistic."""
    reaching = len(trials) - np.searchsorted(np.sort(trials), observed - slack)
    return np.where(np.isnan(observed), np.nan, (reaching + 1) / (len(trials) + 1))


def widened(z: Numbers, units: int) -> Numbers:
    """So many standard errors, when the error is itself estimated from few units.

    A bootstrap divides its variance by n and has normal tails. This gives it n - 1 and the tails
    of Student's t, by Wallace's approximation. With hundreds of units it changes next to nothing.
    """
    freedom = units - 1
    stretched = z * (8 * freedom + 3) / (8 * freedom + 1)
    with np.errstate(over="ignore"):
        return np.sqrt(units * np.expm1(stretched**2 / freedom))
