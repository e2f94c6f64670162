"""A short cycle through many points: 2-opt and Or-opt moves, shaken up again and again."""

import random

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll, polled

NEIGHBOURS = 8  # the points that a move may link a point to
KICKS_FOR_EACH_POINT = 20
MAX_KICKS = 5000
KICK_SPAN = 50  # positions in the cycle
GAIN = 1e-9  # less is rounding


def short_cycle(costs: NDArray[np.float64], poll: Poll) -> list[int]:
    """`costs` must be symmetric, over four points or more. The same costs give the same cycle."""
    count, chance = len(costs), random.Random(0)
    cycle = _Cycle(costs, poll)
    cycle.improve(list(range(count)))
    best, least = cycle.points, cycle.cost()
    for _ in range(min(KICKS_FOR_EACH_POINT * count, MAX_KICKS)):
        # Swap two neighbouring stretches, which no one move undoes.
        turn = chance.randrange(count)
        points = best[turn:] + best[:turn]
        a, b, c = sorted(chance.sample(range(1, min(count, KICK_SPAN)), 3))
        cycle.become(points[:a] + points[b:c] + points[a:b] + points[c:])
        cycle.improve([points[cut - side] for cut in (a, b, c) for side in (0, 1)])
        if (cost := cycle.cost()) <= least + GAIN:
            best, least = cycle.points, cost
    return best


class _Cycle:
    def __init__(self, costs: NDArray[np.float64], poll: Poll) -> None:
        self._poll = poll
        self._costs: list[list[float]] = [row.tolist() for row in polled(costs, poll)]
        others = costs + np.diag([np.inf] * len(costs))
        self._nearest: list[list[int]] = [
            row.argsort()[:-1][:NEIGHBOURS].tolist() for row in polled(others, poll)
        ]
        self.become(list(range(len(costs))))

    def become(self, points: list[int]) -> None:
        self.points = points
        self._position = dict(zip(points, range(len(points)), strict=True))

    def cost(self) -> float:
        return sum(self._costs[self.points[index - 1]][b] for index, b in enumerate(self.points))

    def improve(self, unsettled: list[int]) -> None:
        """Make moves around these points, and around those that a move disturbs."""
        while unsettled:
            self._poll()
            point = unsettled.pop()
            for way in (1, -1):
                unsettled += self._uncross(point, way) or self._relocate(point, way)

    def _next(self, point: int, steps: int) -> int:
        return self.points[(self._position[point] + steps) % len(self.points)]

    def _from(self, point: int, way: int) -> list[int]:
        at = self._position[point]
        onward = self.points[at + 1 :] + self.points[:at]
        return [point, *onward[::way]]

    def _uncross(self, a: int, way: int) -> list[int]:
        """2-opt: the links a-b and c-d become a-c and b-d."""
        costs, b = self._costs, self._next(a, way)
        for c in self._nearest[a]:
            if costs[a][c] >= costs[a][b]:
                break
            d = self._next(c, way)
            if costs[a][b] + costs[c][d] - costs[a][c] - costs[b][d] > GAIN:
                points = self._from(a, way)
                cut = points.index(c)
                self.become([a, *points[cut:0:-1], *points[cut + 1 :]])
                return [a, b, c, d]
        return []

    def _relocate(self, a: int, way: int) -> list[int]:
        """Or-opt: up to three points, from `a` to `z`, move in between c and d."""
        costs, before = self._costs, self._next(a, -way)
        stretch: list[int] = []
        for length in range(1, 4):
            z, after = self._next(a, way * (length - 1)), self._next(a, way * length)
            stretch.append(z)
            saved = costs[before][a] + costs[z][after] - costs[before][after]
            for c in self._nearest[a]:
                if costs[a][c] >= saved:
                    break
                for side in (1, -1):
                    d = self._next(c, side)
                    gain = saved + costs[c][d] - costs[c][a] - costs[z][d]
                    if gain > GAIN and c not in stretch and d not in stretch:
                        rest = [point for point in self._from(c, side)[1:] if point not in stretch]
                        self.become([c, *stretch, *rest])
                        return [a, z, before, after, c, d]
        return []
