"""Random sites with zones and lanes, and random requests on them for every kind of robot."""

import math
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from rule_oracle import BACKING, DirectedGrid, Pieces, RuleOracle, hard, outline
from shape_oracle import shapely
from shapes import LONG, box, car
from zone_sets import blocked, entry, one_way, penalty, priority, slow, strip, two_way, zone_set

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.tracking import replan

REQUESTS = 4  # of each kind on a site
REFUSALS = Reason.NO_PATH, Reason.GOAL_OCCUPIED, Reason.START_OCCUPIED
SMALL_CAR = box(-0.15, 0.55, 0.22)
ROBOTS = {
    "astar": {},
    "grid path": {"smoothing": "none"},
    "textbook": {"smoothing": "none", "accelerate": False},
    "weighted": {"smoothing": "none", "weight": 1.5},
    "greedy": {"weight": 3.0},
    "four neighbours": {"smoothing": "none", "connectivity": 4},
    "theta": {"algorithm": "theta"},
    "bidirectional": {"algorithm": "bidirectional", "smoothing": "none"},
    "landmarks": {"smoothing": "none"},
    "differential": {"footprint": LONG},
    "differential, reversing": {"footprint": box(-0.6, 0.2, 0.25), "allow_reversing": True},
    "omni": {"footprint": LONG, "motion_model": "omni", "allow_reversing": True},
    "car": {"footprint": SMALL_CAR, **car(0.7, allow_reversing=False)},
    "car, reversing": {"footprint": SMALL_CAR, **car(0.7)},
}


def pick(random, *options):
    return options[random.integers(len(options))]


def random_map(random, has_landmarks, clutter):
    resolution = 0.05 if has_landmarks else pick(random, 0.05, 0.1, 0.1)
    shape = (random.uniform(*(13.2, 14) if has_landmarks else (7, 10), 2) / resolution).astype(int)
    cells = np.zeros(shape, np.int8)
    for _ in range(random.integers(clutter + 1)):
        sides = random.permutation([random.uniform(0.2, 5), random.uniform(0.1, 0.8)]) / resolution
        (row, column), (rows, columns) = random.integers(shape), sides.astype(int)
        cells[row : row + rows, column : column + columns] = pick(random, 100, 100, 100, -1, 40)
    origin = *random.normal(0, 10, 2), pick(random, 0, 0, math.pi / 2, random.uniform(-3, 3))
    return OccupancyMap(cells, resolution, origin)


def random_place(random, grid):
    return tuple(map(float, grid.to_world(*random.random(2) * grid.data.shape[::-1])))


def random_areas(random, grid):
    """One outline, or two that share an edge, and the direction in which they are long."""
    middle, angle = complex(*random_place(random, grid)), random.uniform(-math.pi, math.pi)
    if random.random() < 0.4:
        angle = math.remainder(grid.origin[2] + random.integers(8) * math.pi / 4, math.tau)
    length, width = random.uniform(0.5, 6), random.uniform(0.4, 2.5)
    a, b = random.uniform(0.2, 0.8, 2)
    spikes = np.exp(1j * np.arange(9) * math.tau / 9) * random.uniform(0.3, 2.5, 9)
    rectangle = strip((-length / 2, 0), (length / 2, 0), width)
    areas = pick(
        random,
        [rectangle],
        [strip((-12, 0), (12, 0), width)],
        [strip((-length, 0), (length, 0), grid.resolution * random.uniform(0.1, 1.5))],
        [np.multiply([(0, 0), (1, 0), (1, b), (a, b), (a, 1), (0, 1)], (length, 2 * width))],
        [np.column_stack([spikes.real, spikes.imag])],
        [rectangle, np.add(rectangle, (0, width))],
        [rectangle, np.add(rectangle, (length, 0))],
    )
    placed = [middle + np.array(area) @ [1, 1j] * np.exp(1j * angle) for area in areas]
    return [np.column_stack([each.real, each.imag]) for each in placed], angle


def random_zone(random, area, angle, name):
    arrow = angle + pick(random, 0, 0, math.pi, math.pi, math.pi / 2, random.uniform(-3, 3))
    if abs(off := math.remainder(arrow, math.pi / 4)) < 0.006:  # the reader would do the same
        arrow -= off
    arrow, factor = math.remainder(arrow, math.tau), pick(random, 0, 0.5, 1, random.random())
    return pick(
        random,
        *[one_way(area, arrow, name=name)] * 4,
        *[one_way(area, arrow, "STRICT", name)] * 2,
        one_way(area, arrow, "SOFT", name),
        two_way(area, arrow, pick(random, "SOFT", "RESTRICTED", "RESTRICTED"), name),
        blocked(area, name),
        entry(pick(random, "BLOCKED", "RELEASE", "ACTION"), area, name),
        slow(area, pick(random, 0.25, 0.5, random.uniform(0.05, 2)), name),
        penalty(area, factor, name),
        priority(area, factor, name),
    )


def random_zones(random, grid, count, kept=()):
    """Those that are kept, and more. A directed zone is left out if it would overlap another."""
    zones = list(kept)
    for _ in range(count):
        areas, angle = random_areas(random, grid)
        for area in areas:
            zone = random_zone(random, area, angle, f"zone {random.integers(10**9)}")
            others = [outline(z) for z in zones if "direction" in z and "direction" in zone]
            if not any(outline(zone).intersection(other).area > 1e-9 for other in others):
                zones.append(zone)
    return zones


def random_lanes(random, grid):
    """A jittered lattice with some diagonals, which may cross with no node."""
    jitter, nodes, edges = pick(random, 0, 0.08), {}, []
    for name in product(range(3), repeat=2):
        shares = 0.18 + 0.32 * np.array(name) + random.uniform(-jitter, jitter, 2)
        nodes[name] = grid.to_world(*shares * grid.data.shape[::-1])
    for (x, y), (right, up) in product(nodes, [(1, 0), (0, 1), (1, 1), (1, -1)]):
        a, b = (x, y), (x + right, y + up)
        if b in nodes and random.random() < (0.15 if right and up else 0.85):
            edges += pick(random, [(a, b)], [(b, a)], [(a, b), (b, a)], [(a, b), (b, a)])
    graph = RouteGraph(nodes, edges, directed=True)
    for a, b in edges:
        if random.random() < 0.08:
            graph.close((a, b), *[(b, a)] * ((b, a) in edges and random.random() < 0.7))
    return graph


class RandomSite:
    """`outcomes` counts each request by its kind and its answer."""

    def __init__(self, seed):
        random = self.random = np.random.default_rng(seed)
        self.robot, has_lanes = list(ROBOTS)[seed % len(ROBOTS)], random.random() < 0.3
        self.grid = random_map(random, self.robot == "landmarks", 2 if has_lanes else 8)
        self.config = PlannerConfig(
            robot_radius=pick(random, 0, 0.12, 0.22, 0.3),
            cost_penalty=pick(random, 0, 2, 2),
            max_speed=pick(random, 1, 1, 0.5, 1.7),
            tolerance=pick(random, 0, 0.5),
            keep_side=pick(random, *["none"] * 6, "left", "right"),
            max_planning_time=120,
            **ROBOTS[self.robot],
        )
        self.graph = random_lanes(random, self.grid) if has_lanes else None
        self.source = self.planner = Planner(self.grid, self.config)
        if has_lanes:
            self.source = LanePlanner(self.planner, self.graph)
        self.outcomes, self.plans = Counter(), []
        self.set_zones(random_zones(random, self.grid, random.integers(3 if has_lanes else 9)))
        self.planner.prepare()

    def set_zones(self, zones):
        self.zones, self.oracle = zones, RuleOracle(self.grid, self.config, zones, self.graph)
        self.planner.update_zones(zone_set(zones))

    def request(self, kind, start, goal, has_path=False, current=None):
        """The plan, once it is judged, or None."""
        self.last_request = kind, start, goal
        try:
            if current is None:
                plan = self.source.plan(start, goal)
            else:
                plan = replan(self.source, start, goal, current)[0]
        except PlanningError as error:
            assert error.reason in REFUSALS and not has_path, error.summary
            self.outcomes[kind, error.reason.name] += 1
            return None
        may_begin_beside = not self.oracle.is_round or hard(self.zones)
        if current is not None and may_begin_beside:
            assert math.dist(start[:2], plan.poses[0, :2]) <= 0.2
            start = plan.poses[0]
        self.oracle.check_path(plan, start, goal)
        assert self.planner.is_clear(plan), "the planner's own check refuses it"
        assert not (has_path and plan.goal_moved), "the goal is moved"
        self.outcomes[kind, "solved"] += 1
        self.plans.append(plan)
        return plan

    def any_pose(self):
        return *random_place(self.random, self.grid), self.random.uniform(-3, 3)

    def roomy_pose(self):
        return self.oracle.random_pose(self.random, self.oracle.spare) or self.any_pose()

    def between_any_poses(self):
        """The goal may be close by, as it is when the robot has just passed it."""
        for _ in range(REQUESTS):
            start = pick(self.random, self.any_pose, self.roomy_pose, self.roomy_pose)()
            near = tuple(np.add(start, self.random.normal(0, 0.3, 3)).tolist())
            goal = pick(self.random, self.any_pose(), self.roomy_pose(), self.roomy_pose(), near)
            if self.oracle.are_open(np.array([goal]))[0]:
                self.request("any", start, goal[: pick(self.random, 2, 3, 3)])

    def as_circle(self):
        """The parameters. A shaped robot becomes a circle in which it can spin, with room."""
        radius = self.oracle.reach + self.oracle.padding + self.oracle.spare
        circle = replace(self.config, footprint=None, robot_radius=radius)
        return self.config if self.oracle.is_round else circle

    def between_centres(self):
        """Against Dijkstra."""
        oracle, config = self.oracle, self.as_circle()
        steps = DirectedGrid(self.grid, config, self.zones, oracle.spare * (not oracle.is_round))
        if not len(cells := np.argwhere(steps.free)):
            return
        first = tuple(self.random.choice(cells))
        optima = steps.optima(first)
        for last in map(tuple, self.random.choice(cells, REQUESTS)):
            start, goal = ((*steps.centre(*c), self.random.uniform(-3, 3)) for c in (first, last))
            least, most = optima[:, last[0], last[1]]
            plan = self.request("centres", start, goal, has_path=most < math.inf)
            is_far = math.dist(start[:2], goal[:2]) > BACKING + 1e-6
            if oracle.is_round and is_far and most < math.inf and config.keep_side == "none":
                is_grid_path = config.smoothing == "none"
                assert plan.cost <= most * config.weight * (1 + 2e-4), "dearer than the optimum"
                assert plan.cost >= least * (1 - 2e-4) * is_grid_path, "cheaper than the optimum"
                assert self.planner.cost_of(plan) == pytest.approx(plan.cost, rel=2e-4)
                self.outcomes["optimum", "met"] += is_grid_path

    def after_drives(self):
        """To the end of a random drive that keeps every rule with room to spare."""
        oracle = self.oracle
        for _ in range(REQUESTS):
            if not (start := oracle.random_pose(self.random, 2 * oracle.spare)):
                return
            goal = start
            for _ in range(12):
                poses = oracle.along(goal, oracle.random_move(self.random))
                if oracle.are_clear(poses, 2 * oracle.spare).all():
                    pieces = Pieces(poses, is_round=False)
                    if not oracle.against_arrows(pieces, self.zones, oracle.spare).any():
                        goal = tuple(poses[-1].tolist())
            self.request("driven", start, goal, has_path=True)

    def along_lanes(self):
        """From lane to lane. Any robot but a car gets there if wholly free lanes lead there."""
        graph, oracle = self.graph, RuleOracle(self.grid, self.as_circle(), self.zones)
        lanes = [lane[:2] for lane in graph.lanes()]

        def is_free(a, b):
            poses = np.array([(*graph.nodes[a], 0), (*graph.nodes[b], 0)])
            against = oracle.against_arrows(Pieces(poses, True), self.zones, oracle.spare)
            is_clear = oracle.are_clear(oracle.densely(poses), oracle.spare).all()
            return (a, b) not in graph.closed and is_clear and not against.any()

        def pose_on(a, b):
            line = shapely.LineString([graph.nodes[a], graph.nodes[b]])
            place = line.interpolate(self.random.uniform(0.05, 0.95), normalized=True)
            return place.x, place.y, math.atan2(*np.subtract(graph.nodes[b], graph.nodes[a])[::-1])

        free = [lane for lane in lanes if oracle.model != "ackermann" and is_free(*lane)]
        for _ in range(REQUESTS):
            first, last = pick(self.random, *lanes), pick(self.random, *lanes)
            reached = {first[1]} if first in free else set()
            for _ in graph.nodes:
                reached |= {b for a, b in free if a in reached}
            has_path = last in free and last[0] in reached
            self.request("lanes", pose_on(*first), pose_on(*last), has_path)

    def after_a_change(self):
        """Zones come, go and are reversed, or a lane closes, while the robot is on its way."""
        random, plans = self.random, self.plans[-2:]
        kept = [dict(zone) for zone in self.zones if random.random() < 0.8]
        for zone in kept:
            if "direction" in zone and random.random() < 0.4:
                zone["direction"] -= math.copysign(math.pi, zone["direction"])
        self.set_zones(random_zones(random, self.grid, random.integers(3), kept))
        if self.graph:
            self.graph.close(pick(random, *self.graph.lanes())[:2])
        for plan in plans:
            start = plan.poses[random.integers(len(plan.poses))]
            start = start + random.normal(0, pick(random, 0, 0.03), 3)
            if self.oracle.are_open(start[None])[0]:
                self.request("replan", tuple(start.tolist()), plan.goal, current=plan)

    def check(self):
        is_car = self.oracle.model == "ackermann"
        with_answers = self.after_drives if is_car else self.between_centres
        with_answers = self.along_lanes if self.graph else with_answers
        for stage in self.between_any_poses, with_answers, self.after_a_change, with_answers:
            stage()
        return self.outcomes
