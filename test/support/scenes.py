"""Sites on which one feature of the world is in the robot's way, each with a known answer.

A feature is a function of a `Site`, listed in `FEATURES`. It returns the scenes that one planner
is shown in turn. One that is more than a map returns a subclass of `Scene`, as `Masked` does, to
say how each way in is told of it and what a path must then keep to.

Every robot is 0.6 m wide and at most 1 m long, may reverse, and turns within a radius of 1 m.
"""

import math
import zlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image
from rule_oracle import RuleOracle
from shape_oracle import ShapeOracle
from worlds import floor, geojson, lanes_by_id
from zone_sets import EAST, WEST, blocked, one_way, zone_set, zone_text

from planner_node import OccupancyMap, RouteGraph
from planner_node.lanes import LanePlanner

SIDE, CELL = 9, 0.05
UNKNOWN, INSCRIBED, OCCUPIED = -1, 99, 100
FAR_DOOR = 4.5, 6.1


@dataclass
class Scene:
    grid: OccupancyMap
    has_path: bool
    start: tuple
    stop: tuple  # on the start's side of the feature, for a request that takes two goals
    goal: tuple
    lanes: RouteGraph
    settings: dict
    blocks_last_path: bool

    @property
    def has_way_back(self):
        return True

    def source(self, planner):
        """What is asked for the path."""
        return planner

    def show(self, planner):
        planner.update_map(self.grid)

    def arguments(self, folder):
        """For a command."""
        return [saved(self.grid, folder / "map")]

    def costmap(self):
        """For the plugin."""
        return self.grid

    def block(self, folder):
        """More of the plugin's parameters."""
        return {}

    def oracle(self, config, **options):
        return ShapeOracle(self.grid, config, **options)


@dataclass
class Masked(Scene):
    mask: OccupancyMap
    lethal: OccupancyMap  # the map with the zones drawn into it

    def show(self, planner):
        super().show(planner)
        planner.update_keepout(self.mask)

    def arguments(self, folder):
        return [*super().arguments(folder), "--keepout", saved(self.mask, folder / "mask")]

    def costmap(self):
        return self.lethal

    def oracle(self, config, **options):
        return super().oracle(config, mask=self.mask, **options)


@dataclass
class Zoned(Scene):
    zones: list
    is_one_way: bool  # there is no way back

    @property
    def has_way_back(self):
        return not self.is_one_way

    def show(self, planner):
        super().show(planner)
        planner.update_zones(zone_set(self.zones))

    def arguments(self, folder):
        return [*super().arguments(folder), "--zones", self.block(folder)["zones"]]

    def block(self, folder):
        return {"zones": written(zone_text(self.zones), folder, ".json")}

    def oracle(self, config, **options):
        return RuleOracle(self.grid, config, self.zones, **options)


@dataclass
class Laned(Scene):
    """Every way in keeps to the lanes. All the scenes of a feature share one graph."""

    closed: list  # of (from, to)

    def source(self, planner):
        return LanePlanner(planner, self.lanes)

    def show(self, planner):
        super().show(planner)
        self.close_lanes()

    def close_lanes(self):
        self.lanes.open(*self.lanes.closed)
        self.lanes.close(*self.closed)

    def arguments(self, folder):
        file, ids = self.block(folder).values()
        closed = ["--closed", *map(str, ids)] if ids else []
        return [*super().arguments(folder), "--graph", file, *closed]

    def block(self, folder):
        ids = [n for n, lane in enumerate(lanes_by_id(self.lanes)) if lane in self.closed]
        file = written(geojson(self.lanes), folder, ".geojson")
        return {"graph_file": file, "closed_lanes": ids or ""}

    def oracle(self, config, **options):
        self.close_lanes()
        return RuleOracle(self.grid, config, graph=self.lanes, **options)


def written(text, folder, suffix):
    """Another text gets another name."""
    (file := folder / f"{zlib.crc32(text.encode())}{suffix}").write_text(text)
    return str(file)


def saved(grid, stem):
    Image.fromarray(grid.data[::-1].astype(np.uint8)).save(stem.with_suffix(".png"))
    keys = f"resolution: {grid.resolution}\norigin: {list(grid.origin)}\nmode: raw\n"
    stem.with_suffix(".yaml").write_text(f"image: {stem.name}.png\n{keys}")
    return str(stem.with_suffix(".yaml"))


class Site:
    """A square with no outer wall, which the robot is to cross from left to right along `y`.

    The feature stands at `x`. If the site `is_open`, there is a way past it, most often by a far
    door. The whole is then turned and moved, so that each edge has its turn.
    """

    def __init__(self, random, is_open):
        self.random, self.is_open = random, is_open
        self.x, self.y = random.integers(44, 50) / 10, random.integers(15, 25) / 10
        self.quarters, self.centre = random.integers(4), complex(*random.integers(-20, 20, 2))
        self.cost_penalty = float(random.choice([0, 2]))

    def wall(self, *gaps, value=OCCUPIED):
        """Boxes across the site, but for these spans of y and, if it is open, the far door."""
        ends = sorted([0, SIDE, *np.ravel(gaps), *FAR_DOOR * self.is_open])
        return [self.bar(*span, value) for span in zip(ends[::2], ends[1::2], strict=True)]

    def bar(self, bottom, top, value=OCCUPIED, thickness=0.2):
        return self.x, bottom, self.x + thickness, top, value

    def placed(self, x, y, yaw=0.0):
        place = self.centre + complex(x - SIDE / 2, y - SIDE / 2) * (-1j) ** int(self.quarters)
        return place.real, place.imag, math.remainder(yaw - self.quarters * math.pi / 2, math.tau)

    def drawn(self, boxes, resolution=CELL, margin=0):
        side = SIDE + 2 * margin
        boxes = [(*np.add(box[:4], margin), box[4]) for box in boxes]
        cells = np.rot90(floor(side, side, *boxes, resolution=resolution).data, self.quarters)
        corner = self.centre - complex(side, side) / 2
        return OccupancyMap(cells, resolution, (corner.real, corner.imag, 0.0))

    def scene(self, boxes, has_path=None, zones=None, start=(), goal=(), blocks=False, **settings):
        y, door = self.y + CELL / 2, sum(FAR_DOOR) / 2
        corners = (2.5, y), (6.7, y), (6.7, door), (2.5, door)
        nodes = {name: self.placed(*corner)[:2] for name, corner in enumerate(corners)}
        fields = (
            self.drawn(boxes),
            self.is_open if has_path is None else has_path,
            *(self.placed(*pose) for pose in (start or (1.8, y), (2.8, y), goal or (7.2, y))),
            RouteGraph(nodes, [(0, 1), (1, 2), (2, 3), (3, 0)]),
            {"allow_unknown": False, "cost_penalty": self.cost_penalty} | settings,
            blocks,
        )
        if zones is None:
            return Scene(*fields)
        # A costmap ends with the map, so a zone that lies beyond is drawn on its outermost cells.
        inside = [(a, max(b, 0), c, max(d, CELL), value) for a, b, c, d, value in zones]
        return Masked(*fields, self.drawn(zones, 0.1, margin=1), self.drawn(boxes + inside))

    def zoned(self, zones, has_path=None, is_one_way=False, **more):
        """The near door is open, but for the zones."""
        self.cost_penalty = 0.0  # as in `changing`
        scene = self.scene(self.wall(self.near_door()), has_path, **more)
        return Zoned(**vars(scene), zones=zones, is_one_way=is_one_way)

    def area(self, left, bottom, right, top):
        corners = (left, bottom), (right, bottom), (right, top), (left, top)
        return [self.placed(*corner)[:2] for corner in corners]

    def one_way_door(self, direction, limitation):
        bottom, top = self.near_door()
        area = self.area(self.x - 0.3, bottom - 0.1, self.x + 0.5, top + 0.1)
        return one_way(area, self.placed(0, 0, direction)[2], limitation)

    def any_yaws(self):
        ends = {"start": 1.8, "goal": 7.2}
        return {end: (x, self.y, self.random.uniform(-3, 3)) for end, x in ends.items()}

    def near_door(self):
        return self.y - 0.6, self.y + 0.7

    def specks(self, are_grown=False):
        """Three across the near door. One more cell at a corner, and they are specks no longer."""
        x, middles = self.x, (self.y - 0.5, self.y, self.y + 0.5)
        specks = [self.bar(y - 0.05, y + 0.1, UNKNOWN, 0.15) for y in middles]
        return (
            specks + [(x + 0.15, y + 0.1, x + 0.2, y + 0.15, UNKNOWN) for y in middles] * are_grown
        )

    def plug(self):
        """It leaves 0.4 m on each side of the near door."""
        return [self.bar(self.y - 0.2, self.y + 0.3)]


def slit_in_unknown(site):
    slit = site.y - 0.05, site.y + site.random.choice([0.05, 0.2, 0.35])
    return [site.scene(site.wall(slit, value=UNKNOWN), **site.any_yaws())]


def allowed_unknown(site):
    return [site.scene([site.bar(0, SIDE, UNKNOWN, 0.6)], allow_unknown=site.is_open)]


def specks_in_the_only_door(site):
    walls = [*site.wall(site.near_door()), site.bar(*FAR_DOOR)]
    return [site.scene(walls + site.specks(are_grown=not site.is_open))]


def start_on_unknown(site):
    patch = 1.5, site.y - 0.4, site.random.uniform(1.9, 2.1), site.y + 0.4, UNKNOWN
    return [site.scene([*site.wall(), patch], tolerance=1.5)]


def gap_at_the_edge(site):
    return [site.scene(site.wall((0, site.random.choice([0.4, 0.45]))), **site.any_yaws())]


def edge_with_unknown_allowed(site):
    """The body may overhang, except under the plugin. The base point never goes round the wall."""
    return [site.scene(site.wall(*[(0, 0.5)] * site.is_open), allow_unknown=True)]


def turning_at_the_edge(site, **more):
    """Both ends face backwards, with no room to spin. On a shut site the goal overhangs."""
    site.y = site.random.choice([0.45, 0.5])
    start, goal = (1.8, site.y, math.pi), (7.2, site.y if site.is_open else 0.2, math.pi)
    return [site.scene([], start=start, goal=goal, tolerance=0.0, **more)]


def start_over_the_edge(site):
    start = site.random.uniform(0.05, 0.15), site.y, 0.0
    return [site.scene(site.wall(), start=start, tolerance=1.5)]


def zone(site):
    return [site.scene([], zones=site.wall((site.y - 0.2, site.y + 0.2)), **site.any_yaws())]


def zone_beyond_the_edge(site):
    return turning_at_the_edge(site, zones=[(0, -0.5, SIDE, 0, OCCUPIED)], allow_unknown=True)


def changing(site, *changes):
    """The near door is open, and then each change, of boxes and an answer, is made to it.

    With no soft cost, the first path is straight and only a hard rule moves the next one.
    """
    site.cost_penalty, walls = 0.0, site.wall(site.near_door())
    later = [site.scene(walls + boxes, answer, blocks=bool(boxes)) for boxes, answer in changes]
    return [site.scene(walls, True), *later]


def obstacle_comes_and_goes(site):
    return changing(site, (site.plug(), site.is_open), ([], True))


def specks_come_and_grow(site):
    return changing(site, (site.specks(), True), (site.specks(are_grown=True), site.is_open))


def inscribed_cells_come(site):
    spans = (site.y - 0.1, site.y + 0.1), site.near_door()
    short, long = (site.bar(*span, INSCRIBED, CELL) for span in spans)
    return changing(site, ([short], True), ([long], site.is_open))


def zone_comes(site):
    site.cost_penalty, walls = 0.0, site.wall(site.near_door())
    return [site.scene(walls, True, zones=[]), site.scene(walls, zones=site.plug(), blocks=True)]


def door_is_one_way(site):
    door = site.one_way_door(WEST, site.random.choice(["RESTRICTED", "STRICT"]).item())
    return [site.zoned([door], **site.any_yaws())]


def one_way_door_is_reversed(site):
    limitation = site.random.choice(["RESTRICTED", "STRICT"]).item()
    before, after = (site.one_way_door(way, limitation) for way in (EAST, WEST))
    return [site.zoned([before], True, not site.is_open), site.zoned([after], blocks=True)]


def blocked_zone_comes_and_goes(site):
    """It lies between the cells' edges, and leaves too little on each side of the door."""
    plug = blocked(site.area(site.x + 0.06, site.y - 0.17, site.x + 0.08, site.y + 0.27))
    return [site.zoned([], True), site.zoned([plug], blocks=True), site.zoned([], True)]


def lane_closes(site):
    """On open floor, with a bypass. On a shut site that closes too."""
    y, far = site.y, sum(FAR_DOOR) / 2
    places = (0.8, y), (2.8, y), (6.2, y), (8.2, y), (2.8, far), (6.2, far)
    nodes = {name: site.placed(*place)[:2] for name, place in enumerate(places)}
    graph = RouteGraph(nodes, [*pairwise((0, 1, 2, 3)), *pairwise((1, 4, 5, 2))])
    closed = [(1, 2), (2, 1), *[(4, 5), (5, 4)] * (not site.is_open)]
    ends = {"start": (1.3, y), "goal": (7.7, y)}
    shared = {"lanes": graph, "stop": site.placed(1.7, y)}
    before, after = site.scene([], True, **ends), site.scene([], blocks=True, **ends)
    return [Laned(**vars(before) | shared, closed=[]), Laned(**vars(after) | shared, closed=closed)]


FEATURES = [
    slit_in_unknown,
    allowed_unknown,
    specks_in_the_only_door,
    start_on_unknown,
    gap_at_the_edge,
    edge_with_unknown_allowed,
    turning_at_the_edge,
    start_over_the_edge,
    zone,
    zone_beyond_the_edge,
    obstacle_comes_and_goes,
    specks_come_and_grow,
    inscribed_cells_come,
    zone_comes,
    door_is_one_way,
    one_way_door_is_reversed,
    blocked_zone_comes_and_goes,
    lane_closes,
]
