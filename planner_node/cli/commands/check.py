"""Check that the robot can reach each stop of a list, and get back."""

import argparse
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from planner_node.bench.tables import markdown
from planner_node.cli.arguments import PLANNER, add_output, add_parameters, planner_from
from planner_node.cli.drawing.failure import reachable_from
from planner_node.cli.site import add_site, given_start, source_for, start_of, stops_from
from planner_node.cli.stops.stop import Stop
from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.lanes import LanePlanner
from planner_node.planner import Planner
from planner_node.planners.interface import PlannerSource
from planner_node.planners.plan import Plan

NEARBY = 2.0  # metres, about a vehicle's length, within which to look for a place that is free


class Verdict(NamedTuple):
    """Lengths are metres, and None for a stop that cannot be reached."""

    name: str
    pose: Pose
    reachable: bool = False
    can_return: bool = False
    length: float | None = None
    moved: float | None = None
    clearance: float | None = None
    why: str = ""  # there is no way there, or none back
    zones: tuple[str, ...] = ()  # the ids of those that `why` names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_site(parser)
    add_output(parser, "report")
    # A stop is where the robot must stand, so only the flag lets one move, and the file does not.
    add_parameters(parser, PLANNER | {"tolerance": replace(PLANNER["tolerance"], default=0.0)})
    parser.set_defaults(tolerance="0")


def run(arguments: argparse.Namespace) -> int:
    stops, planner = stops_from(arguments), planner_from(arguments)
    start, source = start_of(arguments, planner, stops), source_for(arguments, planner)
    planner.prepare()
    try:  # a start that will not do is one error, and not one for each stop
        planner.plan(start, start)
    except PlanningError as error:
        if error.reason not in UNREACHABLE:
            raise
    home = given_start(arguments, stops)  # which may leave its yaw open
    results = [
        _checked(planner, source, start, stop, home)
        for stop in tqdm(stops, unit="stop", leave=False, disable=None)
    ]
    verdicts = [verdict for verdict, _ in results]
    failed = [verdict for verdict in verdicts if not verdict.can_return]
    image = arguments.image or (None if arguments.json else Path("check.png"))
    if image:
        from planner_node.cli.drawing.picture import Picture

        title = Path(arguments.map).name
        picture = Picture(planner, title, reachable_from(planner, start))
        if isinstance(source, LanePlanner):
            picture.add_lanes(source.graph, source.open_lanes())
        picture.add_ways([plan for _, plan in results if plan])
        picture.add_stops(stops, [verdict.can_return for verdict in verdicts])
        picture.add_ends(start, None)
        picture.save(image)
    if arguments.json:
        print(json.dumps({"start": start, "stops": [verdict._asdict() for verdict in verdicts]}))
    else:
        print(markdown([_row(verdict, bool(planner.zones)) for verdict in verdicts]))
        for verdict in failed:
            print(f"{verdict.name}: {'no way back: ' * verdict.reachable}{verdict.why}")
        print(f"{len(stops) - len(failed)} of {len(stops)} stops pass. Wrote {image}")
    return int(bool(failed))


def _checked(
    planner: Planner, source: PlannerSource, start: Pose, stop: Stop, home: Pose
) -> tuple[Verdict, Plan | None]:
    verdict, plan = Verdict(*stop), None
    try:
        plan = source.begin().plan(start, stop.pose, onward=home)
        verdict = verdict._replace(
            reachable=True,
            length=plan.length,
            moved=plan.goal_moved,
            clearance=planner.clearance_of(plan),
        )
        # The robot is led out of a start that is not safe, so it can only come back to near it.
        slack = 0 if planner.is_clear([start]) else NEARBY + plan.way_out
        source.begin().plan(plan.poses[-1].tolist(), home, planner.config.tolerance + slack)
    except PlanningError as error:
        at_fault = tuple(zone.id for zone in planner.zones or () if str(zone) in error.message)
        verdict = verdict._replace(why=error.summary, zones=at_fault)
        if plan is None and error.reason is Reason.GOAL_OCCUPIED:
            with suppress(PlanningError):
                moved = source.begin().plan(start, stop.pose, NEARBY)
                x, y = moved.poses[-1, :2]
                how = f"It would have to move {moved.goal_moved:.2f} m, to ({x:.2f}, {y:.2f})"
                why = f"{verdict.why}. {how}, which --tolerance can allow"
                verdict = verdict._replace(moved=moved.goal_moved, why=why)
        return verdict, plan
    return verdict._replace(can_return=True), plan


def _row(verdict: Verdict, with_zones: bool) -> dict[str, str]:
    row = {"Stop": verdict.name, "Reachable": "yes" if verdict.reachable else "NO"}
    row["Can return"] = "yes" if verdict.can_return else "NO" * verdict.reachable
    metres = {"Length": verdict.length, "Moved": verdict.moved, "Clearance": verdict.clearance}
    row |= {f"{key} m": "" if m is None else f"{m:.2f}" for key, m in metres.items()}
    return row | ({"Stopped by": ", ".join(verdict.zones)} if with_zones else {})
