"""How the robot may move, by a block that may have been written for Smac Hybrid or Lattice."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planner_node.config.schema import Parameter

Block = Mapping[str, Any]

# The names that tell whose block it is.
OF_HYBRID = {"allow_primitive_interpolation", "angle_quantization_bins", "motion_model_for_search"}
OF_LATTICE = {"allow_reverse_expansion", "lattice_filepath", "rotation_penalty"}
OF_BOTH = {
    "analytic_expansion_max_cost",
    "analytic_expansion_max_cost_override",
    "analytic_expansion_max_length",
    "analytic_expansion_ratio",
    "cache_obstacle_heuristic",
    "change_penalty",
    "coarse_search_resolution",
    "debug_visualizations",
    "downsample_obstacle_heuristic",
    "lookup_table_size",
    "non_straight_penalty",
    "retrospective_penalty",
    "smooth_path",
    "use_quadratic_cost_penalty",
}
OBEYED = {"allow_reverse_expansion", "lattice_filepath", "motion_model_for_search"}

GRID_MODELS = ("MOORE", "VON_NEUMANN")  # older Smac 2D's values of motion_model_for_search
MODEL_OF_LATTICE = {"ackermann": "ackermann", "diff": "differential", "omni": "omni"}
HYBRID_RADIUS, LATTICE_RADIUS = 0.4, 0.5  # Smac's defaults; both are for a car
TO_ADD = (
    "add `motion_model: differential` if the robot can turn on the spot, or else `motion_model: "
    "ackermann` with its minimum_turning_radius and allow_reversing"
)


def motion_of(block: Block) -> dict[str, Any]:
    """The planner's parameters that the block implies. A ValueError says that it is unclear."""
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
        return of_lattice(block)
    if hybrid or "minimum_turning_radius" in block:
        return of_hybrid(block)
    if "allow_reversing" not in block and (unclear := names & {*OF_BOTH, "reverse_penalty"}):
        given = ", ".join(sorted(unclear))
        raise ValueError(f"{given}: this block is Smac's, but not how its robot moves; {TO_ADD}")
    return {}


def of_hybrid(block: Block) -> dict[str, Any]:
    model = str(block.get("motion_model_for_search", "DUBIN")).upper()
    if model not in ("DUBIN", "REEDS_SHEPP"):
        raise ValueError(f"motion_model_for_search: {model} is not DUBIN or REEDS_SHEPP; {TO_ADD}")
    radius = block.get("minimum_turning_radius", HYBRID_RADIUS)
    return _motion("ackermann", radius, model == "REEDS_SHEPP")


def of_lattice(block: Block) -> dict[str, Any]:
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
