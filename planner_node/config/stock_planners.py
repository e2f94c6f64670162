"""How the robot may move, by a block that was written for one of Nav2's own planners."""

import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planner_node.config.params_file import block_of
from planner_node.config.schema import Parameter

log = logging.getLogger("planner_node")  # launch prints a line without its % arguments

Block = Mapping[str, Any]

OURS = "planner_node::Planner"
NAVFN = "nav2_navfn_planner::NavfnPlanner"  # the server's default
STOCK_2D = (NAVFN, "nav2_smac_planner::SmacPlanner2D", "nav2_theta_star_planner::ThetaStarPlanner")
HYBRID, LATTICE = "nav2_smac_planner::SmacPlannerHybrid", "nav2_smac_planner::SmacPlannerLattice"
USABLE = (OURS, HYBRID, LATTICE, *STOCK_2D)

# The names that tell whose block it is.
OF_HYBRID = {"allow_primitive_interpolation", "angle_quantization_bins", "motion_model_for_search"}
OF_LATTICE = {"allow_reverse_expansion", "lattice_filepath", "rotation_penalty"}
OF_BOTH = re.compile(
    r"analytic_expansion_\w+|\w+_obstacle_heuristic|coarse_search_resolution|debug_visualizations|"
    r"(change|non_straight|retrospective|reverse|use_quadratic_cost)_penalty|lookup_table_size|"
    r"smooth_path"
)
OBEYED = {"allow_reverse_expansion", "lattice_filepath", "motion_model_for_search"}

GRID_MODELS = ("MOORE", "VON_NEUMANN")  # older Smac 2D's values of motion_model_for_search
MODEL_OF_LATTICE = {"ackermann": "ackermann", "diff": "differential", "omni": "omni"}
HYBRID_RADIUS, LATTICE_RADIUS = 0.4, 0.5  # Smac's defaults; both are for a car
TO_ADD = (
    "add `motion_model: differential` if the robot can turn on the spot, or else `motion_model: "
    "ackermann` with its minimum_turning_radius and allow_reversing"
)


def usable_plugins(server: Block) -> dict[str, str]:
    """The plugin that each of the server's blocks names, where it is ours or a stock planner."""
    names = server.get("planner_plugins", ["GridBased"])
    if not isinstance(names, list):
        raise ValueError(f"planner_plugins must be a list of names, not {names!r}")
    # Humble's have a slash.
    plugins = {str(n): str(server.get(f"{n}.plugin", NAVFN)).replace("/", "::") for n in names}
    return {name: plugin for name, plugin in plugins.items() if plugin in USABLE}


def replacing(name: str, plugin: str, server: Block) -> dict[str, Any]:
    """The changes to the server's parameters that put our plugin in this one's place.

    Each stock planner heeds only its own settings, whatever else is left over in its block.
    """
    block = explicit(block_of(name, server))
    if plugin == OURS or "motion_model" in block:
        motion = {}
    elif plugin in STOCK_2D:
        motion = {"minimum_turning_radius": 0.0}
        if block.get("minimum_turning_radius"):
            log.warning(f"{name}: ignoring minimum_turning_radius, as {plugin} does")
    else:
        motion = _of_hybrid(block) if plugin == HYBRID else _of_lattice(block)
    return {f"{name}.{key}": value for key, value in {"plugin": OURS, **motion}.items()}


def explicit(block: Block) -> dict[str, Any]:
    """Without `motion_model: auto`, which leaves the model to the block's other settings."""
    return {k: v for k, v in block.items() if (k, str(v).lower()) != ("motion_model", "auto")}


def motion_of(block: Block) -> dict[str, Any]:
    """The planner's parameters that the block implies, when its planner is not known."""
    names = set(block)
    if str(block.get("motion_model_for_search")).upper() in GRID_MODELS:
        names -= {"motion_model_for_search", "angle_quantization_bins"}
    hybrid, lattice = names & OF_HYBRID, names & OF_LATTICE
    if "motion_model" in block or block.get("minimum_turning_radius") == 0:
        return {"allow_reversing": _reverses(block)} if hybrid or lattice else {}
    if hybrid and lattice:
        mixed = ", ".join(sorted(hybrid | lattice))
        raise ValueError(f"{mixed}: these are of both Smac Hybrid and Lattice; {TO_ADD}")
    if lattice:
        return _of_lattice(block)
    if hybrid or "minimum_turning_radius" in block:
        return _of_hybrid(block)
    if "allow_reversing" not in block and (given := ", ".join(filter(OF_BOTH.fullmatch, block))):
        raise ValueError(f"{given}: this block is Smac's, but not how its robot moves; {TO_ADD}")
    return {}


def _of_hybrid(block: Block) -> dict[str, Any]:
    model = str(block.get("motion_model_for_search", "DUBIN")).upper()
    if model not in ("DUBIN", "REEDS_SHEPP"):
        raise ValueError(f"motion_model_for_search: {model} is not DUBIN or REEDS_SHEPP; {TO_ADD}")
    radius = block.get("minimum_turning_radius", HYBRID_RADIUS)
    return _motion("ackermann", radius, model == "REEDS_SHEPP")


def _of_lattice(block: Block) -> dict[str, Any]:
    model, radius = "ackermann", LATTICE_RADIUS
    if (file := block.get("lattice_filepath")) is not None:
        try:
            metadata = json.loads(Path(file).read_bytes())["lattice_metadata"]
            model, radius = MODEL_OF_LATTICE[metadata["motion_model"]], metadata["turning_radius"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            why = f"{file!r} gives no motion model and turning radius ({error!r})"
            raise ValueError(f"lattice_filepath: {why}; mend that, or {TO_ADD}") from None
    return _motion(model, radius, model != "omni" and _reverses(block))


def _reverses(block: Block) -> bool:
    name = "allow_reverse_expansion"
    is_allowed = Parameter(False, "").checked(name, block.get(name, False))
    return is_allowed or str(block.get("motion_model_for_search")).upper() == "REEDS_SHEPP"


def _motion(model: str, radius: Any, may_reverse: bool) -> dict[str, Any]:
    return {"motion_model": model, "minimum_turning_radius": radius, "allow_reversing": may_reverse}
