"""The files that hold a site's rules: its keepout mask, its zones and its speed mask."""

import argparse
import logging

from planner_node.geometry.polygon import Polygon
from planner_node.maps import OccupancyMap, load_map
from planner_node.planner import Planner
from planner_node.rules.zone_file import load_zones
from planner_node.rules.zones import PlacedZone, ZoneSet, named

log = logging.getLogger("planner_node")

RULE_FILES = "keepout", "zones", "speed_mask"  # as the node's parameters name them
GRAZE = 0.01  # cells; a zone that reaches no farther onto the map only borders it


def add_zones(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--zones", metavar="FILE", help="the site's zones: VDA 5050 JSON")


def add_rule_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keepout", metavar="MASK", help="a map of places to stay out of")
    add_zones(parser)
    parser.add_argument("--speed-mask", metavar="MASK", help="Nav2's map of speed limits")


def given_rule_files(arguments: argparse.Namespace) -> dict[str, str]:
    return {name: file for name in RULE_FILES if (file := getattr(arguments, name)) is not None}


def load_rule_files(arguments: argparse.Namespace, planner: Planner, grid: OccupancyMap) -> None:
    if arguments.keepout:
        planner.update_keepout(load_map(arguments.keepout))
    if arguments.zones:
        planner.update_zones(zones_for(grid, arguments.zones))
    if arguments.speed_mask:
        planner.update_speed_mask(load_map(arguments.speed_mask))


def zones_for(grid: OccupancyMap, file: str) -> ZoneSet:
    """With a warning for any that miss the map, as those in other units or another frame do."""
    zones, (height, width) = load_zones(file), grid.data.shape
    extent = Polygon([(0, 0), (width, 0), (width, height), (0, height)])
    if off := [z for z in zones if not PlacedZone(z, grid).polygon.overlaps(extent, GRAZE)]:
        log.warning("wholly off the map, which spans %s: %s", grid.describe_bounds(), named(off))
    return zones
