"""The order in which to visit points, from a matrix of costs whose row 0 is the start."""

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll, never_stop, polled
from planner_node.tours.local_search import short_cycle
from planner_node.tours.one_way import short_one_way_cycle

EXACT_UP_TO = 12  # stops
ONE_WAY = 0.02  # the share by which costs may differ with the direction, and count as equal


def visiting_order(costs: NDArray[np.float64], closed: bool, poll: Poll = never_stop) -> list[int]:
    """Rows 1 onwards. A closed tour pays for the way back to row 0."""
    finite = np.isfinite(costs)
    prohibitive = 1 + costs[finite].sum()
    costs = np.where(finite, costs, prohibitive)
    if len(costs) - 1 <= EXACT_UP_TO:
        return _exact(costs, closed, poll)
    poll()
    between = costs[1:, 1:]
    if np.abs(between - between.T).sum() > ONE_WAY * between.sum():
        costs[:, 0] *= closed
        cycle = short_one_way_cycle(costs, poll)
        return cycle[cycle.index(0) + 1 :] + cycle[: cycle.index(0)]
    symmetric = (costs + costs.T) / 2
    symmetric[0] = symmetric[:, 0] = costs[0]  # the way back to a blocked start may be none
    if not closed:
        # An extra point that only the start is near turns the best cycle into the best open path.
        symmetric = np.pad(symmetric, (0, 1), constant_values=2 * symmetric.max())
        symmetric[0, -1] = symmetric[-1, 0] = symmetric[-1, -1] = 0
    cycle = short_cycle(symmetric, poll)
    cycle = cycle[cycle.index(0) + 1 :] + cycle[: cycle.index(0)]
    if cycle[0] == len(costs):
        cycle.reverse()
    return [row for row in cycle if row < len(costs)]


def _exact(costs: NDArray[np.float64], closed: bool, poll: Poll) -> list[int]:
    """Held and Karp (1962): `best[visited, last]` is the least cost to cover a set of stops."""
    count = len(costs) - 1
    between, bits = costs[1:, 1:], 1 << np.arange(count)
    best = np.full((1 << count, count), np.inf)
    best[bits, np.arange(count)] = costs[0, 1:]
    sets = np.arange(1 << count)
    sizes = (sets[:, np.newaxis] & bits > 0).sum(axis=1)
    for size in polled(range(2, count + 1), poll):
        for last in range(count):
            visited = sets[(sizes == size) & (sets & bits[last] > 0)]
            best[visited, last] = (best[visited ^ bits[last]] + between[:, last]).min(axis=1)

    order: list[int] = []
    remaining, onward = (1 << count) - 1, costs[1:, 0] * closed
    while remaining:
        last = int((best[remaining] + onward).argmin())
        order.insert(0, last + 1)
        remaining, onward = remaining ^ (1 << last), between[:, last]
    return order
