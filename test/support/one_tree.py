"""Held and Karp's (1971) lower bound on a tour, to judge an order against."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree

ROUNDS = 600


def lower_bound(costs: NDArray[np.float64], closed: bool) -> float:
    """For a tour from row 0. The costs must be symmetric, and those off the diagonal positive.

    A tour is a spanning tree and two more edges to one extra point, with every degree 2. Tolls on
    the points leave its cost alone, and are raised on those where the cheapest tree branches.
    """
    inner = costs[1:, 1:] if closed else costs
    tolls, best = np.zeros(len(inner)), 0.0
    step = costs[costs > 0].mean() / 20
    for _ in range(ROUNDS):
        tolled = inner + tolls + tolls[:, np.newaxis]
        tree = minimum_spanning_tree(np.triu(tolled - tolled.min() + 1, 1)).nonzero()
        # The extra point is the start or, for an open tour, a free link from the end to the start.
        links = costs[0, 1:] + tolls if closed else tolls
        ends = np.argsort(links)[:2] if closed else np.array([0, 1 + links[1:].argmin()])
        best = max(best, tolled[tree].sum() + links[ends].sum() - 2 * tolls.sum())
        tolls += step * (np.bincount(np.concatenate([*tree, ends]), minlength=len(inner)) - 2)
        step *= 0.99
    return best
