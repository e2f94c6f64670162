"""Every stage of a request can be stopped. `figures.py polling` times the gaps between polls."""

import math
import threading
import traceback
from itertools import count, pairwise

import numpy as np
import pytest
from worlds import RING, floor, two_rooms

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.costs.inflation import Inflation
from planner_node.lanes import LanePlanner
from planner_node.tracking import Itinerary


def cancel_within(function_name, request, after=1):
    """Cancel once a function has polled `after` times. A stage that does not poll runs on."""
    polls = count(1)

    def cancelled():
        stack = (frame.f_code.co_name for frame, _ in traceback.walk_stack(None))
        return function_name in stack and next(polls) >= after

    with pytest.raises(PlanningError) as caught:
        request(cancelled)
    assert caught.value.reason is Reason.CANCELLED


@pytest.mark.parametrize("stage", ["choose_ends", "costs_from", "improve", "plan_tour"])
def test_each_stage_of_a_tour_can_be_cancelled(stage):
    planner = Planner(floor(6, 4, (4.9, 0.9, 5.1, 1.1)))
    stops = [(5, 1), *np.random.default_rng(0).uniform(0.5, 3.5, (20, 2))]
    cancel_within(stage, lambda cancelled: planner.tour((1, 1), stops, cancelled=cancelled))


def test_the_exact_order_of_a_short_tour_can_be_cancelled():
    planner, stops = Planner(floor(6, 4)), [(x / 2, 2) for x in range(1, 11)]
    cancel_within("_exact", lambda cancelled: planner.tour((1, 1), stops, cancelled=cancelled), 5)


def test_the_search_for_a_way_out_polls_as_it_goes():
    box = (0.8, 0.8, 1.2, 1.2), (0.85, 0.85, 1.15, 1.15, 0)
    planner = Planner(floor(2, 2, *box, resolution=0.01))
    cancel_within("ways_out", lambda c: planner.plan((1, 1), (0.2, 0.2), cancelled=c), 1000)


def test_the_way_out_of_a_zone_can_be_cancelled():
    planner = Planner(floor(20, 20))
    planner.update_keepout(floor(20, 20, (0, 0, 19, 20)))
    cancel_within("cost_to_all", lambda c: planner.plan((1, 1), (19.5, 1), cancelled=c), 10)


def test_the_search_for_a_blocked_goals_substitute_polls_as_it_goes():
    planner = Planner(floor(40, 40, (1, 1, 40, 40)), PlannerConfig(tolerance=1000))
    cancel_within("_moved_goal", lambda c: planner.plan((0.5, 0.5), (39, 39), cancelled=c), 100)


@pytest.mark.parametrize("algorithm", ["astar", "ida", "sma"])
def test_a_graph_search_can_be_cancelled_alone_and_within_a_lane_plan(algorithm):
    line = RouteGraph({n: (1 + n / 10, 1) for n in range(40)}, pairwise(range(40)))
    cancel_within(algorithm, lambda c: line.route(0, 39, algorithm=algorithm, cancelled=c), 10)
    lanes = LanePlanner(Planner(floor(6, 4)), line, algorithm=algorithm)
    cancel_within(algorithm, lambda c: lanes.plan((1, 2), (5, 2), cancelled=c), 10)


def test_a_cancel_does_not_wait_for_inflation_and_the_next_request_finds_it_done(monkeypatch):
    begun, may_end, calls, apply = threading.Event(), threading.Event(), [], Inflation.apply

    def held(self, *window):
        calls.append(begun.set())
        assert may_end.wait(60)
        return apply(self, *window)

    monkeypatch.setattr(Inflation, "apply", held)
    planner = Planner(two_rooms())
    for _ in range(3):
        with pytest.raises(PlanningError, match="cancelled"):
            planner.plan((1, 1), (5, 1), cancelled=begun.is_set)
    assert planner.is_clear([(2.8, 1), (2, 1)]), "the check does not wait for it either"
    may_end.set()
    assert planner.plan((1, 1), (5, 1)).length > 5
    assert len(calls) == 1


@pytest.mark.parametrize(
    "ask",
    [
        lambda planner, c: planner.tour((1, 1), [(5, 1), (5, 3)], cancelled=c).plan,
        lambda planner, c: Itinerary().plan(planner, (1, 1), [(2, 1), (5, 1)], cancelled=c)[-1],
        lambda planner, c: LanePlanner(planner, RING).plan((1, 1), (5, 1), cancelled=c),
    ],
)
def test_a_request_of_many_searches_reads_one_world(ask):
    planner = Planner(floor(6, 4))
    expected = ask(planner, None)

    def change_everything():
        planner.update_map(two_rooms(door=0))
        planner.update_keepout(OccupancyMap([[100]], 10))
        planner.config = PlannerConfig(pose_spacing=1)

    assert np.array_equal(ask(planner, change_everything).poses, expected.poses)


def test_a_request_of_many_searches_has_one_deadline(monkeypatch):
    """Each poll takes a second by this clock, and no single search polls five times."""
    planner, now = Planner(floor(6, 4)), [0.0]
    lanes = LanePlanner(planner, RING)
    lanes.plan((2, 2), (4, 2))
    monkeypatch.setattr("time.monotonic", lambda: now[0])

    def a_second_passes():
        now[0] += 1

    assert math.isfinite(planner.plan((2, 2), (4, 2), cancelled=a_second_passes).cost)
    assert Itinerary().plan(planner, (2, 2), [(4, 2), (2, 2)] * 9, cancelled=a_second_passes)
    with pytest.raises(PlanningError, match="max_planning_time"):
        lanes.plan((2, 2), (4, 2), cancelled=a_second_passes)
