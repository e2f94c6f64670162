"""Write Nav2's keepout and speed masks from a zone file, so that the controller knows the zones."""

import argparse
from os.path import expanduser
from pathlib import Path

from planner_node.cli import filter_masks
from planner_node.cli.arguments import PLANNER, UsageError, add_map, add_parameters, config_from
from planner_node.cli.rule_files import add_zones, zones_for
from planner_node.maps import load_map
from planner_node.maps.saving import check_replaceable, save_map
from planner_node.rules.zones import named

ROBOT = {
    name: PLANNER[name]
    for name in ("robot_radius", "footprint", "footprint_padding", "motion_model", "max_speed")
}
MAX_MARGIN = 100.0  # metres


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_zones(parser)
    parser.add_argument(
        "-o", "--output", default="masks", metavar="FOLDER", help="where to write them (masks)"
    )
    parser.add_argument(
        "--margin",
        type=float,
        default=0.0,
        metavar="METRES",
        help="begin each speed limit this much sooner, to leave room to brake (0)",
    )
    add_parameters(parser, ROBOT)


def run(arguments: argparse.Namespace) -> None:
    config = config_from(arguments, grid := load_map(arguments.map), ROBOT)
    if not arguments.zones:
        raise UsageError("give the zone file as --zones")
    if not 0 <= arguments.margin <= MAX_MARGIN:
        raise UsageError(f"--margin must be from 0 to {MAX_MARGIN:g} metres")
    zones, growth = zones_for(grid, arguments.zones), config.robot.body.reach + arguments.margin
    folder = Path(expanduser(arguments.output))
    keepout, speed = folder / "keepout_mask.yaml", folder / "speed_mask.yaml"
    masks = {
        keepout: filter_masks.keepout_mask(grid, zones),
        speed: filter_masks.speed_mask(grid, zones, config.max_speed, growth),
    }
    for file in masks:
        check_replaceable(file)
    folder.mkdir(parents=True, exist_ok=True)
    for file, mask in masks.items():
        save_map(mask, file)

    slow = [zone for zone in zones if zone.maximum_speed < config.max_speed]
    print(f"Wrote {keepout}. Closed zones: {len(zones.closed)}")
    print("  Give its info server type: 0, base: 0.0, multiplier: 1.0")
    print(f"Wrote {speed}. Slow zones: {len(slow)}, each grown by {growth:.2f} m")
    print("  Give its info server type: 1, base: 100.0, multiplier: -1.0")
    print(
        f"  Its limits are per cent of {config.max_speed:g} m/s. If the controller's top speed "
        "is another, give that as --max-speed"
    )
    if idle := [zone for zone in zones if zone.type == "SPEED_LIMIT" and zone not in slow]:
        print(f"  Left out, as no slower than that: {named(idle)}")
