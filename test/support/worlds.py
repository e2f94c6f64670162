"""Maps for tests: drawn by hand, or at random."""

import json
import math

import numpy as np
from hypothesis import strategies as st

from planner_node import OccupancyMap, PlannerConfig, RouteGraph

ALGORITHMS = PlannerConfig.parameters()["algorithm"].choices
VALUES = {".": 0, "#": 100, "?": -1}


def drawn(*rows, resolution=1.0):
    """The first line is row 0."""
    return OccupancyMap([[VALUES[mark] for mark in row] for row in rows], resolution)


def floor(width, height, *boxes, resolution=0.05):
    """Open floor with boxes (left, bottom, right, top[, value]); all in metres."""
    data = np.zeros((round(height / resolution), round(width / resolution)), np.int8)
    for box in boxes:
        left, bottom, right, top = (round(edge / resolution) for edge in box[:4])
        data[bottom:top, left:right] = box[4] if len(box) == 5 else 100
    return OccupancyMap(data, resolution)


def two_rooms(door=1.0):
    """6 x 4 m, split at x = 3 by a wall with a door that begins at y = 2.5."""
    return floor(6, 4, (2.9, 0, 3.1, 2.5), (2.9, 2.5 + door, 3.1, 4))


def pillar(*more):
    """From JITTERING to BEYOND_PILLAR, a planner with no memory changes sides at each start."""
    return floor(6.5, 4, (2.6, 1.2, 3.4, 2.8), *more)


JITTERING = [(1.7, 2 + 0.01 * (-1) ** step) for step in range(20)]
BEYOND_PILLAR = 5.9, 2


def serpentine(side, resolution=0.05):
    """One lane, a cell wide, that winds from cell [0, 0] through every even row."""
    data = np.zeros((side, side), np.int8)
    data[1::2] = 100
    data[1::4, -1] = data[3::4, 0] = 0
    return OccupancyMap(data, resolution)


def cluttered(random, height, width):
    data = np.zeros((height, width), np.int8)
    largest = 2 + max(height, width) // random.choice([3, 6, 12])
    for _ in range(random.integers(1, 20)):
        row, column = random.integers(height), random.integers(width)
        rows, columns = random.integers(1, largest, size=2)
        value = random.choice([100, 100, 100, -1, random.integers(101)])
        data[row : row + rows, column : column + columns] = value
    speckle = random.random(data.shape) < random.choice([0, 0, 0.005, 0.1])
    data[speckle] = random.choice([100, -1, 30], size=speckle.sum())
    return data


@st.composite
def worlds(draw, **fixed):
    """A map, a configuration that suits its scale, and a generator for what else is needed."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))

    def pick(*options):
        return options[random.integers(len(options))]

    height, width = (pick(1, 2, 7, 20, 33, 33, 48, 48, 64, 90) for _ in range(2))
    resolution = pick(0.05, 0.1, 1.0, float(np.float32(0.05)), float(np.float32(0.03)))
    x, y = pick((0, 0), (-3.3, 1.7), (500_000.25, 4_649_776.5))
    origin = x, y, pick(0, 0, math.pi / 2, -2.1)
    parameters = {
        "heuristic": pick(*["octile"] * 4, "euclidean", "manhattan", "chebyshev", "zero"),
        "weight": pick(1, 1, 1, 1.01, 1.1, 1.2, 2, 100),
        "connectivity": pick(8, 8, 8, 4),
        "smoothing": pick("theta", "theta", "none"),
        "robot_radius": resolution * pick(0, 0, 0.3, 0.5, 1, 1.5, 2.2, 4.4),
        "inflation_margin": resolution * pick(0, 1, 3.3, 6.6),
        "cost_scaling_factor": pick(0, 3, 10),
        "cost_penalty": pick(0, 0.37, 2, 2, 100),
        "occupied_threshold": pick(65, 65, 100, 1),
        "inscribed_threshold": pick(100, 100, 100, 30),
        "allow_unknown": pick(False, False, True),
        "tolerance": resolution * pick(0, 2, 10, 1000),
        "pose_spacing": resolution * pick(0.5, 1, 7),
        "algorithm": pick("astar", *ALGORITHMS),
        "accelerate": pick(True, True, True, False),
        "max_planning_time": math.inf,
    }
    parameters |= fixed
    if parameters["algorithm"] in ("jps", "hierarchical"):
        parameters["connectivity"] = 8
    if parameters["algorithm"] == "hierarchical":  # it needs room to differ from plain A*
        height, width = pick((min(height, 48), 420), (450, min(width, 48)))
    if not parameters["allow_unknown"] and "robot_radius" not in fixed:
        fitting = resolution * max(min(height, width) / 4, 0.5)  # the edge leaves it some floor
        parameters["robot_radius"] = min(parameters["robot_radius"], fitting)
    grid = OccupancyMap(cluttered(random, height, width), resolution, origin)
    return grid, PlannerConfig(**parameters), random


def any_point(random, grid):
    """Anywhere on the map or just off it; often a cell's centre, edge or corner."""
    u, v = random.uniform(-0.01, 1.01, size=2) * grid.data.shape[::-1]
    u, v = (round(2 * t) / 2 if random.random() < 0.4 else t for t in (u, v))
    return tuple(map(float, grid.to_world(u, v)))


def any_mask(random, grid):
    """A cluttered keepout mask somewhere on the map, at its own resolution and perhaps turned."""
    resolution = grid.resolution * random.choice([0.4, 1, 2.5])
    origin = *any_point(random, grid), random.choice([grid.origin[2], 0.7])
    return OccupancyMap(cluttered(random, 15, 20), resolution, origin)


RING = RouteGraph({0: (1, 1), 1: (5, 1), 2: (5, 3), 3: (1, 3)}, [(0, 1), (1, 2), (2, 3), (3, 0)])


def lanes_by_id(graph):
    """As `geojson` numbers them."""
    return sorted(((a, b) for a, b, _ in graph.lanes()), key=sorted)


def geojson(graph):
    def feature(kind, coordinates, **properties):
        return {"properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}

    lanes = lanes_by_id(graph)
    features = [feature("Point", place, id=name) for name, place in graph.nodes.items()]
    features += [
        feature("LineString", [], id=n, startid=a, endid=b) for n, (a, b) in enumerate(lanes)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})
