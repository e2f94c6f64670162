"""Shaped robots for tests, random requests for them, and the parking cases."""

import math

import numpy as np
import pytest
from shape_oracle import ShapeOracle, shapely, wrapped

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason


def box(back, front, half_width):
    return [(front, half_width), (back, half_width), (back, -half_width), (front, -half_width)]


def car(radius, allow_reversing=True):
    model = {"motion_model": "ackermann", "minimum_turning_radius": radius}
    return model | {"allow_reversing": allow_reversing}


BOUNDS = -5, -5, 10, 5
LONG = box(-0.5, 0.5, 0.3)
FORKED = [
    *((0.9, 0.3), (-0.4, 0.3), (-0.4, -0.3), (0.9, -0.3)),
    *((0.9, -0.2), (0.2, -0.2), (0.2, 0.2), (0.9, 0.2)),
]
REAL_ROBOTS = {
    "Husky": {"footprint": box(-0.55, 0.55, 0.45)},
    "Ridgeback": {"footprint": box(-0.48, 0.48, 0.397), "motion_model": "omni"},
    "long tail": {"footprint": box(-1.01, 0.215, 0.42), "allow_reversing": True},
    "Hunter 2": {"footprint": box(-0.16, 0.82, 0.37), **car(1.31)},
    "F1TENTH": {"footprint": box(-0.125, 0.455, 0.155), **car(0.74, allow_reversing=False)},
}
FORKLIFT = box(-0.3, 1.5, 0.45)
CAR = {"footprint": box(-0.2, 0.8, 0.3), **car(1)}  # as in config/
PARKING_CAR = {"footprint": box(-0.929, 3.76, 0.971), **car(3.006)}


def planned(grid, start, goal, mask=None, **parameters):
    """A plan that has been checked against every promise."""
    planner = Planner(grid, PlannerConfig(**{"footprint": LONG} | parameters))
    planner.update_keepout(mask)
    plan = planner.plan(start, goal)
    ShapeOracle(grid, planner.config, mask).check(plan, start, goal)
    assert planner.is_clear(plan) and planner.is_clear(plan.poses.tolist())
    assert planner.cost_of(plan) == pytest.approx(plan.cost)
    return plan


def refusal(*request, **parameters):
    with pytest.raises(PlanningError) as raised:
        planned(*request, **parameters)
    return raised.value


def drawn_in_metres(bounds, solid, resolution=0.05):
    """Each cell whose square overlaps the shapely geometry is occupied."""
    left, bottom, right, top = bounds
    xs, ys = np.meshgrid(
        left + resolution * np.arange(round((right - left) / resolution)),
        bottom + resolution * np.arange(round((top - bottom) / resolution)),
    )
    shapely.prepare(solid)
    inset = resolution * 1e-3
    cells = shapely.box(xs + inset, ys + inset, xs + resolution - inset, ys + resolution - inset)
    return OccupancyMap(shapely.intersects(solid, cells) * 100, resolution, (left, bottom, 0))


def corridors(*ways):
    """Solid but for each way: its width, and then its points."""
    lines = [
        shapely.LineString(points).buffer(width / 2, cap_style="square", join_style="mitre")
        for width, *points in ways
    ]
    return drawn_in_metres(BOUNDS, shapely.box(*BOUNDS) - shapely.union_all(lines))


def parking_case(file, resolution=0.025):
    """A map, a start and a goal, from one of the TPCAP competition's files."""
    numbers = np.array(file.read_text().strip().strip(",").split(","), float)
    start, goal, count = numbers[:3], numbers[3:6], int(numbers[6])
    origin = np.minimum(start, goal)[:2] - 8
    vertices = numbers[7 + count :].reshape(-1, 2) - origin
    rings = np.split(vertices, numbers[7 : 7 + count].astype(int).cumsum()[:-1])
    solid = shapely.union_all([shapely.make_valid(shapely.Polygon(ring)) for ring in rings])
    cells = drawn_in_metres((0, 0, *(np.abs(start - goal)[:2] + 16)), solid, resolution).data
    return OccupancyMap(cells, resolution, (*origin, 0)), tuple(start), tuple(goal)


def random_world(random):
    resolution = random.choice([0.01, 0.025, 0.05, 0.05, 0.06, 0.1, 0.25])
    size = max(random.uniform(0.2, 0.7), resolution * random.uniform(0.5, 3))
    size = min(size, 30 * resolution)
    angles = np.linspace(0, math.tau, 7, endpoint=False) + random.uniform(0, 0.5, 7)
    star = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.3, 1, (7, 1))
    back, half_width = random.uniform(-1.5, -0.05), random.uniform(0.2, 0.7)
    outlines = LONG, box(back, back + random.uniform(0.6, 2), half_width), FORKED, star, None
    outline = outlines[random.integers(5)]
    if outline is FORKED:  # its base point may lie between the forks
        outline = np.subtract(outline, (random.choice([0, 0.5]), 0))
    model = random.choice(["differential", "omni", "ackermann", "ackermann"])
    config = PlannerConfig(
        footprint=None
        if outline is None
        else np.multiply(outline, size)[:: random.choice([1, -1])],
        robot_radius=size * random.uniform(0, 0.7),
        footprint_padding=random.choice([0, 0.01, 0.01, 0.05]),
        motion_model="ackermann" if outline is None else model,
        minimum_turning_radius=size * random.uniform(0.3, 3),
        allow_reversing=random.random() < 0.5,
        reverse_penalty=random.choice([1, 2, 2, 10]),
        cusp_penalty=random.choice([0, 1, 1, 5]),
        spin_penalty=random.choice([0, 0.3, 0.3, 3]),
        goal_heading_mode=random.choice(["default"] * 6 + ["bidirectional", "all_direction"]),
        cost_penalty=random.choice([0, 2, 2]),
        weight=random.choice([1, 1, 1, 2]),
        smoothing=random.choice(["theta"] * 5 + ["none"]),
        allow_unknown=random.random() < 0.3,
        tolerance=random.choice([0, 0.5]),
        max_planning_time=math.inf,
    )

    def cluttered(shape, values, count):
        cells = np.zeros(shape, np.int8)
        for _ in range(count):
            sides = np.ceil(
                random.permutation([random.uniform(0, 6), random.random() ** 3 * 2]) * unit
            )
            row, column = random.integers(shape)
            cells[row : row + int(sides[0]), column : column + int(sides[1])] = random.choice(
                values
            )
        return cells

    unit = size / resolution
    shape = np.maximum(random.uniform(8, 15, 2) * unit, 20).astype(int)
    cells = cluttered(shape, [100] * 6 + [-1, 40], random.integers(14))
    for value in 100, -1:
        cells[tuple(random.integers(shape, size=(random.integers(8), 2)).T)] = value
    origin = (
        *random.normal(size=2) * random.choice([5, 5, 5, 4e6]),
        random.choice([0, 1]) * angles[3],
    )
    grid, mask = OccupancyMap(cells, resolution, origin), None
    if random.random() < 0.15:
        mask = OccupancyMap(cluttered(shape, [100], 2), resolution, origin)
    return grid, config, mask


def check_a_tunnel(seed):
    """The only floor is what a random drive sweeps, with just the promised room to spare.

    For odd seeds it joins two open yards, and the robot must find its way in from one of them.
    """
    random = np.random.default_rng(seed)
    world, config, _ = random_world(random)
    oracle, resolution = (
        ShapeOracle(OccupancyMap([[0]], world.resolution), config),
        world.resolution,
    )
    poses = [np.array([[0, 0, random.uniform(-3, 3)]])]
    for _ in range(random.integers(1, 9)):
        poses.append(oracle.along(poses[-1][-1], oracle.random_move(random)))
    poses = np.vstack(poses)
    room = oracle.padding + oracle.spare + resolution / 4
    bodies = [*oracle.bodies(poses), shapely.LineString(poses[:, :2])]
    swept = shapely.union_all(shapely.buffer(bodies, room))
    ends = poses[[0, -1]]
    if seed % 2:
        turning = config.minimum_turning_radius * (config.motion_model == "ackermann")
        radius = 4 * turning + 2 * oracle.reach + 2 * room
        ways = np.column_stack([np.cos(ends[:, 2]), np.sin(ends[:, 2])]) * [[-1], [1]]
        middles = ends[:, :2] + ways * (radius + oracle.reach)
        lead_ins = shapely.convex_hull(
            shapely.union(oracle.bodies(ends), oracle.bodies(np.c_[middles, ends[:, 2]]))
        )
        yards = *shapely.buffer(shapely.points(middles), radius), *shapely.buffer(lead_ins, room)
        swept = shapely.union_all([swept, *yards])
        ends = np.c_[middles, random.uniform(-3, 3, 2)]
    bounds = np.add(swept.bounds, np.multiply([-2, -2, 2, 2], resolution))
    grid = drawn_in_metres(bounds, shapely.box(*bounds) - swept, resolution)
    return planned(grid, *ends.tolist(), **vars(config) | {"tolerance": 0})


def ramped_tunnel(random, config, room=0.15):
    """A map whose only floor is what a drive within `steering_distance` sweeps, and its ends."""
    step, lock = 0.05, 0.9 / config.minimum_turning_radius
    most, curvature, gear, moves = step * lock / config.steering_distance, 0.0, 1, []
    for stretch in range(random.integers(2, 6)):
        aim = random.choice([-1, 0, 1, random.uniform(-1, 1)]) * lock
        gear *= -1 if stretch and config.allow_reversing and random.random() < 0.4 else 1
        for _ in range(random.integers(20, 80)):
            curvature += np.clip(aim - curvature, -most, most)
            moves.append((gear * step, gear * step * curvature))
    lengths, turns = np.transpose(moves)
    headings = random.uniform(-3, 3) + turns.cumsum()
    points = (lengths * np.exp(1j * (headings - turns / 2))).cumsum()
    poses = np.column_stack([points.real, points.imag, wrapped(headings)])
    bodies = ShapeOracle(OccupancyMap([[0]], step), config).bodies(poses[::2])
    swept = shapely.union_all(bodies).buffer(room)
    bounds = np.add(swept.bounds, (-0.2, -0.2, 0.2, 0.2))
    return drawn_in_metres(bounds, shapely.box(*bounds) - swept), *map(tuple, poses[[0, -1]])


def check_random_requests(seed):
    """Three on one map: between the ends of a drive, two roomy poses, and any two poses.

    Returns the kind of each request and its outcome.
    """
    random = np.random.default_rng(seed)
    grid, config, mask = random_world(random)
    oracle, outcomes = ShapeOracle(grid, config, mask), []
    spare = oracle.spare + grid.resolution / 4

    def outcome(start, goal):
        try:
            plan = planned(grid, start, goal, mask, **vars(config))
        except PlanningError as error:
            check_refusal(oracle, error, start, goal)
            return error.reason.name
        if plan.goal_moved and oracle.are_clear(np.array([goal]), spare)[0]:
            exact = vars(config) | {"tolerance": 0}
            assert refusal(grid, start, goal, mask, **exact).reason is Reason.NO_PATH
        return "led out" if plan.way_out else "moved" if plan.goal_moved else "solved"

    start, other = (oracle.random_pose(random, spare, tries=3) for _ in range(2))
    if start and other:
        goal = oracle.drive_at_random(random, start, random.integers(1, 25))
        plan = planned(grid, start, goal[: random.choice([3, 3, 3, 2])], mask, **vars(config))
        assert not plan.goal_moved and not plan.way_out
        outcomes += [("driven", "solved"), ("roomy", outcome(start, other))]
    places = [grid.to_world(*random.random(2) * grid.data.shape[::-1]) for _ in range(2)]
    return [*outcomes, ("any", outcome(*((*place, random.uniform(-7, 7)) for place in places)))]


def check_refusal(oracle, error, start, goal):
    is_roomy = oracle.are_clear(np.array([start, goal]), oracle.spare)
    if error.reason is Reason.START_OCCUPIED:
        assert not is_roomy[0]
    elif error.reason is Reason.GOAL_OCCUPIED:
        assert not is_roomy[1]
    else:
        assert error.reason is Reason.NO_PATH
        assert oracle.model == "ackermann" or not oracle.can_turn_all_the_way(start, goal)
