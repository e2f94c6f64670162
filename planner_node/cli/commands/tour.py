"""Visit the stops of a file in a good order, and draw the tour."""

import argparse
import json
from pathlib import Path
from typing import Any

from tqdm import tqdm

from planner_node.cli.arguments import add_output, add_parameters, describe, planner_from
from planner_node.cli.drawing.failure import drawn_if_it_fails
from planner_node.cli.site import add_site, source_for, start_of, stops_from
from planner_node.cli.stops.stop import Stop
from planner_node.lanes import LanePlanner
from planner_node.tours.tour import StopError, Tour


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_site(parser)
    parser.add_argument("--return", dest="returns", action="store_true", help="end at the start")
    parser.add_argument("--skip-unreachable", action="store_true", help="leave such stops out")
    add_output(parser, "tour")
    add_parameters(parser)


def run(arguments: argparse.Namespace) -> None:
    stops, planner = stops_from(arguments), planner_from(arguments)
    start, source = start_of(arguments, planner, stops), source_for(arguments, planner)
    image = arguments.image or (None if arguments.json else Path("tour.png"))
    title, is_fine = Path(arguments.map).name, [True] * len(stops)

    def decorate(picture: Any) -> None:
        if isinstance(source, LanePlanner):
            picture.add_lanes(source.graph, source.open_lanes())
        picture.add_stops(stops, is_fine)

    with (
        drawn_if_it_fails(image, title, planner, (start, None), decorate),
        tqdm(total=len(stops) + 1, desc="costs", unit="stop", leave=False, disable=None) as bar,
    ):
        try:
            tour = source.tour(
                start,
                [stop.pose for stop in stops],
                return_to_start=arguments.returns,
                skip_unreachable=arguments.skip_unreachable,
                progress=bar.update,
            )
        except StopError as error:
            is_fine[error.index] = False
            raise error.named(stops[error.index].name) from None
    if image:
        from planner_node.cli.drawing.picture import Picture

        picture = Picture(planner, title)
        is_fine = [index not in tour.skipped for index in range(len(stops))]
        decorate(picture)
        picture.add_path(tour.plan, planner.config, with_arrows=True)
        picture.save(image)
    if arguments.json:
        print(json.dumps(_as_json(tour, stops)))
        return
    print(f"{len(tour.order)} stops, {tour.plan.length:.2f} m, cost {tour.plan.cost:.2f}")
    print("Order:", ", ".join(stops[index].name for index in tour.order))
    for index, leg in zip(tour.order, tour.legs, strict=False):
        if leg.goal_moved:
            print(f"Stop {stops[index].name} is blocked, so it was moved {leg.goal_moved:.2f} m")
    for name, pose in (stops[index] for index in tour.skipped):
        print(f"Stop {name}, at {describe(pose[:2])}, has no way there or onward, and is left out")
    print(f"Wrote {image}")


def _as_json(tour: Tour, stops: list[Stop]) -> dict[str, Any]:
    names = [stop.name for stop in stops]
    ends = [*(names[index] for index in tour.order), None]  # None is the start
    legs = [
        {"from": origin, "to": target, **leg.written()}
        for origin, target, leg in zip([None, *ends], ends, tour.legs, strict=False)
    ]
    summary = {"names": names, "order": tour.order, "skipped": tour.skipped, "legs": legs}
    return summary | tour.plan.written()
