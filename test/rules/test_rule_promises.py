"""No rule is broken on random sites, and a round robot's path is as good as Dijkstra's."""

import os
from collections import Counter

import pytest
from rule_worlds import ROBOTS, RandomSite

SITES = max(int(os.environ.get("PLANNER_EXAMPLES", 300)) // 50, 2)  # for each robot


@pytest.mark.parametrize("robot", ROBOTS)
def test_random_requests_keep_every_rule(robot):
    outcomes = Counter()
    for number in range(SITES):
        print("seed", seed := number * len(ROBOTS) + list(ROBOTS).index(robot))
        outcomes += RandomSite(seed).check()
    assert sum(count for (_, answer), count in outcomes.items() if answer == "solved") >= 2 * SITES
