"""The rules of a site, judged with shapely and scipy. It shares no code with the planner.

Zones are the entries of a zone set, as zone_sets.py makes them. Lengths are metres.
"""

import math
from functools import cached_property
from itertools import permutations

import numpy as np
from oracle import Oracle
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from shape_oracle import ShapeOracle, driven, shapely, steps_of, wrapped

from planner_node import OccupancyMap

CLOSED = "BLOCKED", "RELEASE", "LINE_GUIDED", "COORDINATED_REPLANNING"
BACKING = 0.5  # to a goal that the robot has just passed
LANE_REACH, LANE_ANGLE = 0.75, math.radians(30)
HALO = 0.25  # or the radius, round a hard directed zone, in which its arrow still has a cost
LAST_RESORT = 1000  # a metre at a penalty of 1; other factors need not raise it further
ONCOMING = math.radians(120)  # between two arrows; a metre in each other's halo then costs double

PIECE = 0.004  # of an arc or of a step near lanes; on a radius of 0.2 m its chord is 1e-5 m off
DEPTH = 2e-5  # within a border, before a piece is in the zone
ANGLE = 1e-5  # radians that the rounding of poses may turn a piece by
GRAZE = 0.002  # of half a cell; a closed zone that reaches no farther into it only borders it
OVERRUN = 5e-4  # in all, by which the ends of arcs may pass a zone's limit
ARROW_ROUNDING = math.radians(1.1)  # in the planner's costs, and not in what it forbids


def outline(zone):
    return shapely.Polygon([(vertex["x"], vertex["y"]) for vertex in zone["vertices"]])


def of_type(zones, *types):
    return [zone for zone in zones if zone["zoneType"] in types]


def limitation(zone):
    return zone.get("directedLimitation") or zone.get("bidirectedLimitation")


def deviation(zone, headings):
    """Radians from the arrow, or from the axis."""
    angles = np.abs(wrapped(headings - zone["direction"]))
    return angles if zone["zoneType"] == "DIRECTED" else np.minimum(angles, math.pi - angles)


def cone(zone):
    return math.pi / 2 if zone.get("directedLimitation") == "RESTRICTED" else math.pi / 4


def hard(zones):
    return [zone for zone in zones if limitation(zone) in ("RESTRICTED", "STRICT")]


def interior(zones, depth):
    """Of all together, so that an edge which two of them share is inside."""
    whole = shapely.union_all([outline(zone).buffer(1e-8, join_style="mitre") for zone in zones])
    shapely.prepare(inner := whole.buffer(-depth, join_style="mitre"))
    return inner


class Pieces:
    """The base point's motion as short chords, each with its velocity's heading."""

    def __init__(self, poses, is_round):
        poses = np.asarray(poses, float)
        if is_round:  # it goes straight between poses, whatever their yaws
            poses = np.column_stack([poses[:, :2], np.zeros(len(poses))])
        places, headings, slacks = [poses[:1, :2]], [[]], [[]]
        for pose, ahead, aside, turn in zip(poses, *steps_of(poses), strict=False):
            if (length := math.hypot(ahead, aside)) > 1e-7:
                count = math.ceil(length / PIECE)
                shares = np.arange(1, count + 1) / count
                places.append(driven(pose, ahead, aside, turn, shares)[:, :2])
                headings.append(pose[2] + math.atan2(aside, ahead) + turn * (shares - 0.5 / count))
                slacks.append(np.full(count, ANGLE + abs(turn) / count / 2 + 1e-9 / length))
        self.places, self.headings, self.slacks = map(np.concatenate, (places, headings, slacks))
        self.middles = (self.places[:-1] + self.places[1:]) / 2
        self.lengths = np.hypot(*np.diff(self.places, axis=0).T)

    def lines(self, chosen):
        return shapely.linestrings(np.stack([self.places[:-1], self.places[1:]], axis=1)[chosen])


class RuleOracle(ShapeOracle):
    """Closed zones bar the body as a keepout mask does. `graph` is read when a path is judged."""

    def __init__(self, grid, config, zones=(), graph=None, **options):
        closed = [outline(zone) for zone in of_type(zones, *CLOSED)]
        super().__init__(grid, config, areas=closed, **options)
        self.zones, self.graph, self.closed_area = zones, graph, shapely.union_all(closed)
        self.is_round = not config.footprint and self.model != "ackermann"
        self.can_back_up = config.allow_reversing or self.model != "ackermann"

    def check_clearance(self, poses):
        super().check_clearance(poses)
        self.check_rules(poses)

    def check_path(self, plan, start, goal):
        """All that is asked of a plan for any robot."""
        if self.is_round:
            assert tuple(plan.poses[0, :2]) == tuple(start[:2])
            assert abs(math.dist(plan.poses[-1, :2], goal[:2]) - plan.goal_moved) < 1e-7
            self.check_clearance(plan.poses * (1, 1, 0))
        else:
            self.check(plan, start, goal)

    def check_rules(self, poses):
        pieces = Pieces(poses, self.is_round)
        is_inside = shapely.contains_xy(self.closed_area.buffer(-DEPTH), *pieces.places.T)
        assert not is_inside.any(), f"in a closed zone at {pieces.places[is_inside][0]}"
        strict = [zone for zone in self.zones if limitation(zone) == "STRICT"]
        has_passed = self.can_back_up and math.dist(*pieces.places[[0, -1]]) <= BACKING + 1e-6
        for metres, allowed in (
            (self.against_arrows(pieces, strict), 0),
            (self.against_arrows(pieces, self.zones), (BACKING + 1e-6) * has_passed),
            (self.against_lanes(pieces), BACKING + PIECE),  # also to a turning that it has passed
        ):
            assert metres.sum() <= allowed + OVERRUN, (
                f"{metres.sum():.4f} m against a rule, from {pieces.middles[metres > 0][0]} "
                f"at a heading of {pieces.headings[metres > 0][0]:.4f}"
            )

    def against_arrows(self, pieces, zones, spare=0.0):
        """For each piece, its metres in zones that forbid it, if they were larger by `spare`."""
        metres, zones = np.zeros(len(pieces.lengths)), hard(zones)
        if not zones or not len(metres):
            return metres
        slacks = -0.1 if spare else pieces.slacks
        forbids = np.array([deviation(z, pieces.headings) > cone(z) + slacks for z in zones])
        codes = 2 ** np.arange(len(zones)) @ forbids
        for code in np.unique(codes[codes > 0]):
            chosen = np.flatnonzero(codes == code)
            area = interior([z for n, z in enumerate(zones) if code >> n & 1], DEPTH - spare)
            chosen = chosen[shapely.intersects(area, pieces.lines(chosen))]
            metres[chosen] = shapely.length(shapely.intersection(area, pieces.lines(chosen)))
        return metres

    def against_lanes(self, pieces):
        """For each piece, its metres along a closed lane or against a one-way lane."""
        if self.graph is None or not len(pieces.lengths):
            return np.zeros(len(pieces.lengths))
        graph, points = self.graph, shapely.points(pieces.middles)
        lanes = {(a, b) for a in graph.edges for b in graph.edges[a]}
        forbidding, permitting = np.full((2, len(points)), math.inf)
        for a, b in lanes | {lane[::-1] for lane in lanes}:
            line = shapely.LineString([graph.nodes[a], graph.nodes[b]])
            heading = math.atan2(*np.subtract(graph.nodes[b], graph.nodes[a])[::-1])
            angles = np.abs(wrapped(pieces.headings - heading))
            gaps = shapely.distance(line, points)
            permits = np.full(len(points), (a, b) in lanes - graph.closed)
            if (a, b) in graph.closed and gaps[0] <= LANE_REACH:  # it closed under the robot
                is_on_it = (shapely.line_locate_point(line, points) > 0) & (gaps <= 2 * LANE_REACH)
                permits = np.minimum.accumulate(is_on_it)
            is_along = angles <= LANE_ANGLE + np.where(permits, pieces.slacks, -pieces.slacks)
            permitting = np.minimum(permitting, np.where(is_along & permits, gaps, math.inf))
            forbidding = np.minimum(forbidding, np.where(is_along & ~permits, gaps, math.inf))
        return pieces.lengths * (forbidding + DEPTH < np.minimum(permitting, LANE_REACH))


class DirectedGrid(Oracle):
    """A round robot's steps between centres. Each cost is a pair: the least and the most.

    They differ where the planner may round, and where two zones' halos meet. `spare` makes the
    directed zones larger.
    """

    def __init__(self, grid, config, zones, spare=0.0):
        self.zones, self.spare = zones, spare
        # A closed zone just beyond the edge has a soft cost on the map.
        rim = math.ceil((config.robot_radius + config.inflation_margin) / grid.resolution) + 1
        rows, columns = np.indices(np.add(grid.data.shape, 2 * rim)) - rim
        self.centres = np.dstack(grid.to_world(columns + 0.5, rows + 0.5))
        corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) * np.exp(1j * grid.origin[2])
        corners = np.c_[corners.real, corners.imag] * grid.resolution / 2 / (1 + GRAZE)
        overlapped = self._meeting(interior(of_type(zones, *CLOSED), 0), corners, shapely.polygons)
        data, on_map = np.where(overlapped, 100, np.pad(grid.data, rim)), np.s_[rim:-rim, rim:-rim]
        super().__init__(OccupancyMap(data[on_map], grid.resolution, grid.origin), config)
        self.centres = self.centres[on_map]
        self.soft_cost = Oracle(OccupancyMap(data, grid.resolution), config).soft_cost[on_map]

    def _within(self, area):
        return shapely.contains_xy(area, self.centres[..., 0], self.centres[..., 1])

    def _meeting(self, area, offsets, shapes):
        """For each cell, whether a shape with these offsets from its centre meets the area."""
        meets = self._within(area)
        unsure = self._within(area.buffer(1.1 * np.hypot(*offsets.T).max())) & ~meets
        meets[unsure] = shapely.intersects(area, shapes(self.centres[unsure][:, None] + offsets))
        return meets

    def _near(self, zone, distance):
        """The cells that surely are within the distance of a zone, and those that may be."""
        gaps, area = np.full(self.centres.shape[:2], math.inf), outline(zone)
        chosen = self._within(area.buffer(1.1 * distance + 1e-3))
        gaps[chosen] = shapely.distance(area, shapely.points(self.centres[chosen]))
        return np.array([gaps <= max(distance - 1e-6, 0), gaps <= distance + 1e-6])

    @cached_property
    def factors(self):
        """Slowness times penalty."""
        config, shape = self.config, self.free.shape
        slowness = np.ones((2, *shape))
        for zone in of_type(self.zones, "SPEED_LIMIT"):
            ratio = config.max_speed / zone["maximumSpeed"]
            slowness = np.maximum(slowness, ratio * self._near(zone, config.robot_radius))
        preferred = sorted(of_type(self.zones, "PRIORITY"), key=lambda z: -z["priorityFactor"])
        elsewhere = 1 + 2 * preferred[0]["priorityFactor"] if preferred else 1
        penalty = np.full(shape, float(elsewhere))
        for zone in preferred:  # the last to be laid wins
            penalty[self._within(outline(zone))] = elsewhere / (1 + 2 * zone["priorityFactor"])
        for zone in sorted(of_type(self.zones, "PENALTY"), key=lambda z: z["penaltyFactor"]):
            spared = max(1 - zone["penaltyFactor"], 1 / LAST_RESORT)
            penalty[self._within(outline(zone))] = elsewhere / spared

        def rounded(values, steps):
            least, most = np.broadcast_to(values * steps, (2, *shape))
            return np.array([np.floor(least + 1e-6), np.ceil(most - 1e-6)]) / steps

        is_oncoming = np.zeros((2, *shape), bool)
        for (own, inside, near), (other, _, halo) in permutations(self.arrows, 2):
            if own["zoneType"] == other["zoneType"] == "DIRECTED":
                angles = deviation(other, own["direction"]) + np.array([-1, 1]) * ARROW_ROUNDING
                is_oncoming |= (
                    halo & [inside, inside | near[1]] & (angles > ONCOMING)[:, None, None]
                )
        penalties = rounded(penalty, 64) * (1 + is_oncoming)
        penalties[0] = penalties[0].clip(max=LAST_RESORT)
        return rounded(slowness, 256) * penalties

    @cached_property
    def arrows(self):
        """Each directed zone, with its cells and those of its halo."""
        halo = max(HALO, self.config.robot_radius)
        return [
            (zone, self._within(outline(zone)), self._near(zone, halo) & bool(hard([zone])))
            for zone in of_type(self.zones, "DIRECTED", "BIDIRECTED")
        ]

    def arrow_costs(self, heading):
        least, most = np.full(self.free.shape, math.inf), np.zeros(self.free.shape)
        is_set, inner = np.zeros(self.free.shape, bool), []
        for zone, inside, (surely, perhaps) in self.arrows:
            is_exact = abs(math.remainder(zone["direction"] - heading, math.pi / 4)) < 1e-9
            angles = deviation(zone, heading) + np.array([-1, 1]) * ARROW_ROUNDING * (not is_exact)
            if zone["zoneType"] == "DIRECTED":
                along = np.cos(angles.clip(0, math.pi))
                costs = 1 - along * np.abs(along)
            else:
                costs = np.sin(angles.clip(0, math.pi / 2)) ** 2
            least[perhaps] = np.minimum(least[perhaps], costs[0])
            most[perhaps] = np.maximum(most[perhaps], costs[1])
            is_set |= surely
            inner.append((inside, costs))
        both = np.array([np.where(is_set, least, 0), most])
        for inside, costs in inner:
            both[:, inside] = costs[:, None]
        return both

    @cached_property
    def graphs(self):
        free, edges = np.pad(self.free, 1), []
        height, width = self.free.shape
        for turn in range(0, 8, 8 // self.config.connectivity):
            right, up = round(math.cos(turn * math.pi / 4)), round(math.sin(turn * math.pi / 4))
            heading = turn * math.pi / 4 + self.grid.origin[2]
            length = math.hypot(up, right) * self.grid.resolution
            forbidding = [z for z in hard(self.zones) if deviation(z, heading) > cone(z) + 1e-9]
            step = length * np.array([(0, 0), (math.cos(heading), math.sin(heading))])
            area = interior(forbidding, 1e-7 - self.spare)
            is_open = self.free & ~self._meeting(area, step, shapely.linestrings)
            for row, column in (up, right), (up, 0), (0, right):
                is_open &= free[1 + row : 1 + row + height, 1 + column : 1 + column + width]
            halves = self.factors * (self.weights + self.arrow_costs(heading)) * length / 2
            origins = np.flatnonzero(is_open)
            targets, halves = origins + up * width + right, halves.reshape(2, -1)
            edges.append((origins, targets, *(halves[:, origins] + halves[:, targets])))
        origins, targets, *costs = map(np.concatenate, zip(*edges, strict=True))
        shape = self.free.size, self.free.size
        return [sparse.csr_matrix((each, (origins, targets)), shape) for each in costs]

    def optima(self, start):
        """The least and the most that the optimum may be, from a cell to every cell."""
        source = np.ravel_multi_index(start, self.free.shape)
        found = [dijkstra(graph, indices=source) for graph in self.graphs]
        return np.reshape(found, (2, *self.free.shape))
