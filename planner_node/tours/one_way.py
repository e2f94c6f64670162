"""A short cycle through points whose costs differ with the direction."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from planner_node.concurrency.budget import Poll, polled

LONGEST_RUN = 3  # points that are moved together


def short_one_way_cycle(costs: NDArray[np.float64], poll: Poll) -> list[int]:
    """Each point gets its cheapest successor, the loops are patched into one (Karp, 1979), and
    then short runs of points are moved wherever that saves.
    """
    successor = linear_sum_assignment(costs + np.eye(len(costs)) * (1 + costs.sum()))[1]
    while len(cycle := _loop_from(0, successor)) < len(costs):
        poll()
        others = np.setdiff1d(np.arange(len(costs)), cycle)
        a, b = np.ix_(np.array(cycle), others)
        extra = costs[a, successor[b]] + costs[b, successor[a]]
        extra -= costs[a, successor[a]] + costs[b, successor[b]]
        inside, outside = np.unravel_index(extra.argmin(), extra.shape)
        pair = [cycle[inside], others[outside]]
        successor[pair] = successor[pair[::-1]]

    order, unimproved = np.array(cycle), 0
    while unimproved < len(order):
        order, unimproved = np.roll(order, 1), unimproved + 1
        for count in polled(range(1, LONGEST_RUN + 1), poll):
            run, rest = order[:count], order[count:]
            before = np.roll(rest, 1)
            extra = costs[before, run[0]] + costs[run[-1], rest] - costs[before, rest]
            if extra.min() < extra[0] - 1e-9 * (1 + abs(extra[0])):
                order, unimproved = np.insert(rest, extra.argmin(), run), 0
    return order.tolist()


def _loop_from(first: int, successor: NDArray[np.intp]) -> list[int]:
    loop = [first]
    while (point := int(successor[loop[-1]])) != first:
        loop.append(point)
    return loop
