"""What the commands share: a map, and a flag for each parameter."""

import argparse
import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from planner_node.cli.rule_files import RULE_FILES, load_rule_files
from planner_node.config import PlannerConfig
from planner_node.config.node_settings import FILE_SUFFIXES
from planner_node.config.robot_file import RobotFile, read_file
from planner_node.config.schema import Parameter, suggestion
from planner_node.maps import BUILTIN, load_map
from planner_node.maps.occupancy import OccupancyMap
from planner_node.planner import Planner

log = logging.getLogger("planner_node")

Parameters = Mapping[str, Parameter]
PLANNER = PlannerConfig.parameters()


class UsageError(Exception):
    """The command line is wrong."""


class Parser(argparse.ArgumentParser):
    """Fails in one line, and offers the nearest flag to a misspelt one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # argparse would take -1e-3 and -inf for flags.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, strangers = super().parse_known_args(args, namespace)
        if strangers:
            hint = suggestion(strangers[0].partition("=")[0], self._option_string_actions)
            self.error(f"unknown argument {strangers[0]}{hint}")
        return arguments, strangers

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_map(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("map", help=f"a map_server YAML, a Moving AI .map, or {BUILTIN}")


def add_pose(
    parser: argparse.ArgumentParser, name: str, required: bool = True, note: str = ""
) -> None:
    text = f"X Y in metres, and optionally a yaw in radians{note}"
    parser.add_argument(
        f"--{name}", required=required, nargs="+", type=float, metavar="NUMBER", help=text
    )


def add_output(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("--json", action="store_true", help=f"print the whole {name} as JSON")
    parser.add_argument(
        "--image", type=Path, metavar="FILE", help=f"draw the {name}: PNG, SVG or PDF"
    )


def add_parameters(
    parser: argparse.ArgumentParser, parameters: Parameters = PLANNER, title: str = "parameters"
) -> None:
    group = parser.add_argument_group(title)
    if "footprint" in parameters:
        text = "the node's parameter YAML, or Nav2's; the flags below override it"
        group.add_argument("--params-file", metavar="FILE", help=text)
        text = "the robot's namespace, if that file has several"
        group.add_argument("--namespace", metavar="NAME", help=text)
        text = "one of that file's planner_plugins, if they describe different robots"
        group.add_argument("--planner-id", metavar="NAME", help=text)
    for name, described in parameters.items():
        spellings = dict.fromkeys([flag(name), f"--{name}"])
        default = described.written(described.default)
        text = f"{described.meaning} ({described.allowed}; default {default})"
        if isinstance(described.default, bool):
            group.add_argument(*spellings, nargs="?", const="true", metavar="BOOL", help=text)
            group.add_argument(
                flag(f"no_{name}"),
                dest=name,
                action="store_const",
                const="false",
                help="turn it off",
            )
        else:
            group.add_argument(*spellings, metavar="VALUE", help=text)


def given_parameters(
    arguments: argparse.Namespace, parameters: Parameters = PLANNER
) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in parameters}
    return {name: text for name, text in values.items() if text is not None}


def robot_file_from(arguments: argparse.Namespace) -> RobotFile | None:
    choices = arguments.namespace, arguments.planner_id
    if any(choices) and not arguments.params_file:
        raise UsageError("--namespace and --planner-id need --params-file")
    return RobotFile(arguments.params_file, *choices) if arguments.params_file else None


def config_from(
    arguments: argparse.Namespace, grid: OccupancyMap, parameters: Parameters = PLANNER
) -> PlannerConfig:
    """The flags, over the file's values. Its rules and its lanes fill in `arguments`, too."""
    file = robot_file_from(arguments)
    try:
        config, node, _ = read_file(file, given_parameters(arguments, parameters), grid.resolution)
    except ValueError as error:
        raise UsageError(str(error)) from None
    in_file = {name: getattr(node, name) for name in RULE_FILES}
    for name, value in (in_file | {"graph": node.graph_file, "closed": node.closed_ids}).items():
        if not value or getattr(arguments, name, True):
            continue
        if name in RULE_FILES and Path(value).suffix.lower() not in FILE_SUFFIXES:
            log.warning("ignoring %s, the topic %s; give its file as %s", name, value, flag(name))
        else:
            setattr(arguments, name, value)
    return config


def planner_from(arguments: argparse.Namespace, parameters: Parameters = PLANNER) -> Planner:
    planner = Planner(config=config_from(arguments, grid := load_map(arguments.map), parameters))
    planner.update_map(grid)
    load_rule_files(arguments, planner, grid)
    return planner


def describe(point: Sequence[float]) -> str:
    return " ".join(f"{round(number, 6):.15g}" for number in point)
