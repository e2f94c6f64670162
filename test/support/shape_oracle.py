"""The promises of a shaped path, checked with shapely. It shares no code with the planner."""

import math
from itertools import groupby

import numpy as np
import pytest
from oracle import without_specks
from scipy import ndimage

shapely = pytest.importorskip("shapely", "2", reason="pip install 'shapely>=2'")

SAMPLE = 0.25  # cells that any corner may move between two tested poses
LEEWAY = 0.01  # metres that a polygon may come nearer while it leaves


def wrapped(angle):
    return (angle + math.pi) % math.tau - math.pi


def driven(pose, ahead, aside, turn, shares):
    """Rows of x, y and yaw, along a steady motion."""
    x, y, yaw = pose
    travel = complex(ahead, aside) * np.exp(1j * yaw)
    places = travel * shares * np.sinc(turn * shares / math.tau) * np.exp(0.5j * turn * shares)
    return np.column_stack([x + places.real, y + places.imag, yaw + turn * shares])


def steps_of(poses):
    """For each step, the metres ahead and aside, and the turn."""
    turns = wrapped(np.diff(poses[:, 2]))
    chords = np.diff(poses[:, 0]) + 1j * np.diff(poses[:, 1])
    travel = chords * np.exp(-1j * (poses[:-1, 2] + turns / 2)) / np.sinc(turns / math.tau)
    return travel.real, travel.imag, turns


def gears_of(poses, least=1e-4):
    """Of each stretch between cusps: 1 forwards, or -1. Steps under `least` metres do not count."""
    ahead = steps_of(poses)[0]
    return [gear for gear, _ in groupby(np.sign(ahead[np.abs(ahead) > least]).tolist())]


def squares(grid, marked, shift):
    """Those of the marked cells, moved by `shift` so that large coordinates lose no digits."""
    rows, columns = np.nonzero(marked)
    corners = (columns + 1j * rows)[:, None] + np.array([0, 1, 1 + 1j, 1j])
    origin = complex(grid.origin[0] - shift[0], grid.origin[1] - shift[1])
    corners = origin + corners * grid.resolution * np.exp(1j * grid.origin[2])
    return shapely.polygons(np.dstack([corners.real, corners.imag])) if len(rows) else []


def rims(marked):
    return marked & ~ndimage.binary_erosion(marked)


def near(tree, shapes, distance):
    """For each shape, whether it touches anything in the tree, or is within the distance of it."""
    found = np.zeros(len(shapes), bool)
    found[tree.query(shapes, "dwithin", max(distance, 1e-12))[0]] = True
    return found


class ShapeOracle:
    """`stays_on_map` binds the body to the map even where unknown space is allowed.

    `areas` are shapely's polygons, which the body keeps out of as it does the mask's zones.
    """

    def __init__(self, grid, config, mask=None, stays_on_map=False, areas=()):
        self.grid, self.config, self.shift = grid, config, np.array([*grid.origin[:2], 0])
        self.outline = np.array(config.footprint or [(0, 0)]) @ [1, 1j]
        self.padding = config.footprint_padding if config.footprint else config.robot_radius
        self.reach = np.abs(self.outline).max()
        self.model = config.motion_model
        if self.model == "auto":
            self.model = "ackermann" if config.minimum_turning_radius else "differential"
        self.spare = max(2 * grid.resolution, 0.1)
        self.rounding = 1e-9 + 4 * np.spacing(np.abs(self.shift).max())
        self.stays_on_map = stays_on_map or not config.allow_unknown

        occupied = grid.data >= config.occupied_threshold
        unknown = (grid.data == -1) & (not config.allow_unknown)
        self.unknown_space = without_specks(unknown, grid.resolution)
        self.solid = occupied | self.unknown_space
        self.obstacles = shapely.STRtree(squares(grid, rims(occupied), self.shift))
        barred = list(squares(grid, rims(self.unknown_space), self.shift))
        if mask is not None:
            barred += list(squares(mask, mask.data >= config.occupied_threshold, self.shift))
        barred += [shapely.transform(area, lambda xy: xy - self.shift[:2]) for area in areas]
        self.barred = shapely.STRtree(barred)  # unknown space and zones

        self.closed = unknown | ((grid.data >= config.inscribed_threshold) & ~occupied)
        self.closed_rims = shapely.STRtree(squares(grid, rims(self.closed), self.shift))
        self.from_closed = ndimage.distance_transform_edt(
            ~np.pad(self.closed, 1, constant_values=1)
        )

    def corners(self, poses):
        poses = poses - self.shift
        corners = (poses[:, :2] @ [1, 1j])[:, None] + self.outline * np.exp(1j * poses[:, 2:])
        return np.dstack([corners.real, corners.imag])

    def bodies(self, poses):
        corners = self.corners(poses)
        return shapely.polygons(corners) if len(self.outline) > 1 else shapely.points(corners[:, 0])

    def densely(self, poses):
        dense = [poses[:1]]
        for pose, ahead, aside, turn in zip(poses, *steps_of(poses), strict=False):
            travel = (math.hypot(ahead, aside) + abs(turn) * self.reach) / self.grid.resolution
            count = math.ceil(travel / SAMPLE) or 1
            dense.append(driven(pose, ahead, aside, turn, np.arange(1, count + 1) / count))
        return np.vstack(dense)

    def cells_under(self, poses):
        u, v = self.grid.to_grid(poses[:, 0], poses[:, 1])
        return np.floor(v).astype(int), np.floor(u).astype(int)

    def from_edge(self, poses):
        """For each pose, the bare body's distance from the map's edge; negative if it overhangs."""
        places = self.corners(poses) + self.shift[:2]
        (u, v), (height, width) = self.grid.to_grid(*places.T), self.closed.shape
        return np.min([u, v, width - u, height - v], axis=(0, 1)) * self.grid.resolution

    def are_open(self, poses, spare=0.0):
        """For each pose, whether the base point is on the map and off closed cells."""
        (rows, columns), (height, width) = self.cells_under(poses), self.closed.shape
        from_closed = self.from_closed[rows.clip(-1, height) + 1, columns.clip(-1, width) + 1]
        return from_closed > (spare and spare / self.grid.resolution + 1.5)

    def are_clear(self, poses, spare=0.0):
        """For each pose, whether the body is, and the base point is where it may be.

        No path is promised that overhangs the edge, so room to spare is always on the map.
        """
        bodies, distance = self.bodies(poses), self.padding + spare - self.rounding
        clear = self.are_open(poses, spare)
        clear &= ~near(self.obstacles, bodies, distance) & ~near(self.barred, bodies, distance)
        if self.stays_on_map or spare:
            clear &= self.from_edge(poses) > max(distance, 0)
        return clear & ~self.are_inside(self.solid, poses)

    def are_inside(self, marked, poses):
        """A body that lies wholly inside these cells misses their rims, but its corners do not."""
        height, width = marked.shape
        rows, columns = self.cells_under(self.corners(poses)[:, 0] + self.shift[:2])
        is_on_map = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return is_on_map & marked[rows % height, columns % width]

    def touches(self, poses):
        """Whether the bare body overlaps an obstacle anywhere along these poses."""
        return near(self.obstacles, self.bodies(self.densely(poses)), 0).any()

    def gaps(self, tree, poses):
        if not len(tree.geometries):
            return np.full(len(poses), math.inf)
        return tree.query_nearest(self.bodies(poses), return_distance=True, all_matches=False)[1]

    def check_clearance(self, poses):
        """Only a beginning that is in contact may be."""
        dense = self.densely(poses)
        clear = self.are_clear(dense)
        out = clear.argmax()
        assert clear[out:].all(), f"the body is not clear at {dense[out:][~clear[out:]][0]}"
        if len(dense) > out + 1:
            traces = shapely.linestrings(self.corners(dense[out:]).transpose(1, 0, 2))
            distance = self.padding - self.rounding - 1e-3 * self.grid.resolution
            for tree in self.obstacles, self.barred:
                assert not near(tree, traces, distance).any(), "a corner clips a cell"
            places = (dense[out:] - self.shift)[:, :2]
            inner = places[(places != places[0]).any(axis=1) & (places != places[-1]).any(axis=1)]
            assert not near(self.closed_rims, shapely.points(inner), 0).any(), "on a closed cell"
        if out:
            self.check_way_out(dense[:out])

    def check_way_out(self, poses):
        slack = 0.03 * self.grid.resolution
        leeway = LEEWAY if self.config.footprint else 0
        barred = self.gaps(self.barred, poses)
        barred[self.are_inside(self.unknown_space, poses)] = 0
        edge = self.from_edge(poses) if self.stays_on_map else np.full(len(poses), math.inf)
        for gaps in self.gaps(self.obstacles, poses), np.minimum(barred, edge.clip(0)):
            least = min(gaps[0] - min(leeway, gaps[0] / 2), self.padding)
            assert gaps.min() >= least - slack, "the way out comes nearer"
        if edge[0] <= 0 and barred[0] > self.padding:
            assert edge.min() >= edge[0] - leeway - slack, "the way out overhangs more"
        is_open = self.are_open(poses)
        assert is_open.all() or not is_open[0], "the way out enters a closed cell"

    def check_steps(self, poses):
        """Each is a motion that the robot can make."""
        config, (ahead, aside, turns) = self.config, steps_of(poses)
        lengths, slack = np.hypot(ahead, aside), 1e-6 + 2 * self.rounding
        spins = (poses[1:, :2] == poses[:-1, :2]).all(axis=1)
        assert (lengths <= config.pose_spacing + slack).all()
        assert (turns[spins] != 0).all(), "a pose is repeated"
        may_slide = (np.abs(turns) < 1e-9) & (self.model == "omni")
        assert (may_slide | (np.abs(aside) < slack)).all(), "it skids"
        assert self.model != "ackermann" or not spins.any(), "a car spins"
        is_wide = np.abs(turns) * config.minimum_turning_radius <= lengths + slack
        assert (spins | is_wide).all(), "an arc is too tight"
        assert config.allow_reversing or (ahead >= -slack - 1e-4 * lengths).all(), "it reverses"

    def check_driveable(self, plan):
        self.check_steps(poses := plan.poses)
        ahead, aside, _ = steps_of(poses)
        lengths, slack = np.hypot(ahead, aside), 1e-6 + 2 * self.rounding
        gears = plan.directions[:-1]
        assert ((gears == 0) == (poses[1:, :2] == poses[:-1, :2]).all(axis=1)).all()
        assert (ahead * gears >= -slack - 1e-4 * lengths).all(), "a direction is wrong"
        assert self.config.allow_reversing or (gears >= 0).all(), "it reverses"
        assert abs(lengths.sum() - plan.length) <= slack * len(poses)

    def check_ends(self, plan, start, goal):
        config, end = self.config, plan.poses[-1]
        assert tuple(plan.poses[0]) == tuple(start)
        if plan.goal_moved:
            assert abs(plan.goal_moved - math.dist(end[:2], goal[:2])) < 1e-9
            assert plan.goal_moved <= config.tolerance + 1e-6 + self.rounding
        else:
            assert tuple(end[:2]) == tuple(goal[:2])
        if len(goal) == 3 and config.goal_heading_mode != "all_direction":
            is_opposite = abs(wrapped(end[2] - goal[2] + math.pi)) < 1e-6
            assert end[2] == goal[2] or (
                is_opposite and config.goal_heading_mode == "bidirectional"
            )

    def check(self, plan, start, goal):
        self.check_ends(plan, start, goal)
        self.check_driveable(plan)
        self.check_clearance(plan.poses)

    def can_turn_all_the_way(self, start, goal):
        """Whether a circle round the whole body gets from one to the other, with room to spare."""
        u, v = np.meshgrid(*(np.arange(side) + 0.5 for side in self.solid.shape[::-1]))
        centres = np.dstack(self.grid.to_world(u, v)) - self.shift[:2]
        in_zone = near(self.barred, shapely.points(centres.reshape(-1, 2)), 0).reshape(u.shape)
        floor = np.pad(~(self.solid | self.closed | in_zone), 1)
        radius = (self.reach + self.padding + self.spare) / self.grid.resolution + 2
        regions = ndimage.label(ndimage.distance_transform_edt(floor) > radius)[0][1:-1, 1:-1]
        first, last = regions[self.cells_under(np.array([start, goal]))]
        return first == last != 0

    def random_pose(self, random, spare, tries=50):
        """One with room to spare, or None."""
        height, width = self.grid.data.shape
        for _ in range(tries):
            x, y = self.grid.to_world(random.uniform(0, width, 64), random.uniform(0, height, 64))
            poses = np.column_stack([x, y, random.uniform(-math.pi, math.pi, 64)])
            if (clear := self.are_clear(poses, spare)).any():
                return tuple(poses[clear.argmax()].tolist())
        return None

    def random_move(self, random):
        """One that the robot can make, as metres ahead and aside, and a turn."""
        config, size = self.config, self.reach + self.padding + self.spare
        ahead = random.uniform(0.2, random.choice([2, 8])) * size
        ahead *= random.choice([1, 1, -1]) if config.allow_reversing else 1
        radius = config.minimum_turning_radius if self.model == "ackermann" else size
        turn = np.clip(random.choice([0, 1, -1, random.normal(0, 0.3)]), -1, 1) * ahead / radius
        if self.model != "ackermann" and random.random() < 0.4:
            return 0, 0, random.uniform(-3, 3)
        if self.model == "omni" and random.random() < 0.4:
            return ahead * random.random(), ahead * random.uniform(-1, 1), 0
        return ahead, 0, np.clip(turn, -3, 3)

    def along(self, pose, move):
        """Poses between which no corner moves over half a cell."""
        travel = math.hypot(*move[:2]) + abs(move[2]) * self.reach
        count = math.ceil(2 * travel / self.grid.resolution) + 1
        return driven(pose, *move, np.linspace(0, 1, count))

    def drive_at_random(self, random, pose, moves):
        """Where the robot gets to, with the promised room to spare. It drives up to things."""
        for _ in range(moves):
            poses = self.along(pose, self.random_move(random))
            clear = self.are_clear(poses, self.spare + self.grid.resolution / 4)
            reached = len(poses) if clear.all() else clear.argmin()
            # A robot that cannot reverse would be stuck at the first wall.
            if clear.all() or (reached and (self.config.allow_reversing or random.random() < 0.1)):
                pose = tuple(poses[reached - 1].tolist())
        return pose
