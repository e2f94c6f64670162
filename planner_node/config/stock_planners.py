"""A block that was written for one of Nav2's own planners, read as that planner reads it."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from planner_node.config.parameters import PlannerConfig
from planner_node.config.schema import Parameter, suggestion

log = logging.getLogger("planner_node")

Block = Mapping[str, Any]

OURS = "planner_node::Planner"
NAVFN = "nav2_navfn_planner::NavfnPlanner"  # the server's default
THETA_STAR = "nav2_theta_star_planner::ThetaStarPlanner"
SMAC_2D = "nav2_smac_planner::SmacPlanner2D"
HYBRID, LATTICE = "nav2_smac_planner::SmacPlannerHybrid", "nav2_smac_planner::SmacPlannerLattice"

# Besides our own parameters, these are obeyed.
OBEYED = {"allow_reverse_expansion", "lattice_filepath", "motion_model_for_search", "replaces"}
RADIUS, FINAL_APPROACH = "minimum_turning_radius", "use_final_approach_orientation"
LEAST_TOLERANCE = 0.125  # of the stock planners that move a goal at all
HYBRID_RADIUS, LATTICE_RADIUS = 0.4, 0.5  # Smac's defaults; both are for a car
MODEL_OF_LATTICE = {"ackermann": "ackermann", "diff": "differential", "omni": "omni"}
TO_ADD = (
    "give `motion_model: differential` if the robot can turn on the spot, or else `motion_model: "
    "ackermann` with its minimum_turning_radius and allow_reversing"
)

# What tells whose block it is.
CAR_MODELS, GRID_MODELS = ("DUBIN", "REEDS_SHEPP"), ("2D", "MOORE", "VON_NEUMANN")
OF_HYBRID = {"allow_primitive_interpolation", "angle_quantization_bins"}
OF_LATTICE = {"allow_reverse_expansion", "lattice_filepath", "rotation_penalty"}
OF_BOTH = re.compile(
    r"analytic_expansion_\w+|\w+_obstacle_heuristic|coarse_search_resolution|debug_visualizations|"
    r"(change|non_straight|retrospective|reverse|use_quadratic_cost)_penalty|lookup_table_size|"
    r"smooth_path"
)
# NavFn comes last, since its names are left over from Nav2's own file in blocks of every kind.
OF_2D = {
    THETA_STAR: {"how_many_corners", "w_euc_cost", "w_heuristic_cost", "w_traversal_cost"},
    SMAC_2D: {"cost_travel_multiplier", "downsample_costmap", "max_iterations"},
    NAVFN: {"max_cycles_factor", "use_astar"},
}


def _of_hybrid(block: Block) -> dict[str, Any]:
    model = _search_model(block) or "DUBIN"
    if model not in CAR_MODELS and "motion_model" not in block:
        raise ValueError(f"motion_model_for_search: {model} is not DUBIN or REEDS_SHEPP; {TO_ADD}")
    gear = {"allow_reversing": model == "REEDS_SHEPP"}
    if _radius(block) == 0:
        return gear
    return {"motion_model": "ackermann", RADIUS: block.get(RADIUS, HYBRID_RADIUS)} | gear


def _of_lattice(block: Block) -> dict[str, Any]:
    motion: dict[str, Any] = {"motion_model": "ackermann", RADIUS: LATTICE_RADIUS}
    if file := block.get("lattice_filepath"):
        try:
            metadata = json.loads(Path(file).read_bytes())["lattice_metadata"]
            model = MODEL_OF_LATTICE[metadata["motion_model"].lower()]
            motion = {"motion_model": model, RADIUS: metadata["turning_radius"]}
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            if "motion_model" not in block:
                why = f"{file!r} gives no motion model and turning radius ({error!r})"
                raise ValueError(f"lattice_filepath: {why}; mend that, or {TO_ADD}") from None
            motion = {}
    is_omni = motion.get("motion_model") == "omni"
    return motion | {"allow_reversing": _expands_in_reverse(block) and not is_omni}


@dataclass(frozen=True)
class StockPlanner:
    name: str
    tolerance: float  # its default
    # Those of our parameters that would change the robot or its goal, and that it does not have.
    ignores: frozenset[str] = frozenset()
    motion: Callable[[Block], dict[str, Any]] = lambda _: {}  # as our parameters


_NOT_IN_2D = frozenset({RADIUS, "goal_heading_mode"})
STOCK = {
    NAVFN: StockPlanner("NavFn", 0.5, _NOT_IN_2D),
    THETA_STAR: StockPlanner("Theta*", 0.0, _NOT_IN_2D | {"tolerance"}),
    SMAC_2D: StockPlanner("Smac 2D", 0.125, _NOT_IN_2D),
    HYBRID: StockPlanner("Smac Hybrid", 0.25, frozenset({FINAL_APPROACH}), _of_hybrid),
    LATTICE: StockPlanner("Smac Lattice", 0.25, frozenset({FINAL_APPROACH, RADIUS}), _of_lattice),
}
NO_PLANNER = StockPlanner("", LEAST_TOLERANCE)


def plugins_of(server: Block) -> dict[str, str]:
    """The plugin that each of the server's blocks names."""
    names = server.get("planner_plugins", ["GridBased"])
    if not isinstance(names, list):
        raise ValueError(f"planner_plugins must be a list of names, not {names!r}")
    return {str(name): _plugin_name(server.get(f"{name}.plugin", NAVFN)) for name in names}


def is_usable(plugin: str) -> bool:
    return plugin == OURS or plugin in STOCK


def replacing(name: str, plugin: str) -> dict[str, str]:
    """The changes to the server's parameters that put our plugin in this one's place."""
    return {} if plugin == OURS else {f"{name}.plugin": OURS, f"{name}.replaces": plugin}


def translated(block: Block, overrides: Block) -> dict[str, Any]:
    """Our parameters for the block. The overrides are ours already, and win over it."""
    block, flags = _without_auto(block), _without_auto(overrides)
    has_model = "motion_model" in block | flags
    owner = _named_owner(block) or _likely_owner(block, has_model)
    # Beside our `motion_model`, a radius is meant for us.
    ignored = owner.ignores - ({RADIUS} if "motion_model" in block else set())
    heeded = {name: value for name, value in block.items() if name not in ignored}
    given = heeded | flags
    implied = owner.motion(given) | {"tolerance": owner.tolerance}
    if has_model and given["motion_model"] != implied.get("motion_model"):
        implied.pop(RADIUS, None)  # it was another robot's
    values = _within_bounds({**implied, **heeded, **overrides})
    for name in sorted(ignored & block.keys() - flags.keys()):
        if block[name] and block[name] != values.get(name):
            log.warning("ignoring %s, as %s does", name, owner.name)
    if owner.name:
        conclusions = ", ".join(f"{name} {values[name]}" for name in implied)
        log.info("read as %s's block: %s", owner.name, conclusions)
    return values


def _named_owner(block: Block) -> StockPlanner | None:
    if (plugin := _plugin_name(block.get("replaces", ""))) and plugin not in STOCK:
        hint = suggestion(plugin, STOCK) or f"; those are {', '.join(STOCK)}"
        raise ValueError(f"replaces: {plugin} is not a stock planner{hint}")
    return STOCK.get(plugin)


def _likely_owner(block: Block, has_model: bool) -> StockPlanner:
    """By the names in the block, which may be left over from any planner that it once named.

    A doubt about the robot is refused, unless our `motion_model` settles it.
    """
    if not (owners := _claimants(block, has_model)):
        return _owner_without_motion(block, has_model)
    if not has_model and len({_robot_by(owner, block) for owner in owners}) > 1:
        names = " and ".join(STOCK[owner].name for owner in owners)
        lines = " or ".join(f"`replaces: {owner}`" for owner in owners)
        raise ValueError(f"{names} would read this block as different robots; add {lines}")
    if owners[0] == LATTICE and _radius_outweighs_default_lattice(block):
        return replace(STOCK[LATTICE], ignores=STOCK[HYBRID].ignores)
    return STOCK[owners[0]]


def _claimants(block: Block, has_model: bool) -> list[str]:
    """The planners in whose own words the block says how the robot moves."""
    model = _search_model(block)
    claims = {
        LATTICE: "lattice_filepath" in block
        or model == "STATE_LATTICE"
        or _expands_in_reverse(block),
        SMAC_2D: model in GRID_MODELS,
        # It would not have started with another planner's model.
        HYBRID: model not in (*GRID_MODELS, "STATE_LATTICE")
        and (model or block.keys() & OF_HYBRID),
    }
    hints = {LATTICE: block.keys() & OF_LATTICE, HYBRID: RADIUS in block and not has_model}
    owners = [owner for owner, is_made in claims.items() if is_made]
    if HYBRID in owners and not block.get("lattice_filepath"):
        owners.reverse()  # so that its radius counts
    return owners or [owner for owner, is_given in hints.items() if is_given][:1]


def _robot_by(owner: str, block: Block) -> tuple:
    """Whether it reverses, and a car's radius. Only a lattice file can contradict Hybrid's."""
    motion = STOCK[owner].motion(block)
    is_car = motion.get("motion_model") == "ackermann"
    radius = _radius(motion) if is_car and block.get("lattice_filepath") else None
    return is_car, motion.get("allow_reversing", False), radius


def _radius_outweighs_default_lattice(block: Block) -> bool:
    """The block may yet be Hybrid's, and the wider turn is safe for both."""
    return not block.get("lattice_filepath") and (_radius(block) or 0) > LATTICE_RADIUS


def _owner_without_motion(block: Block, has_model: bool) -> StockPlanner:
    of_both = ", ".join(filter(OF_BOTH.fullmatch, block))
    if of_both and not has_model and "allow_reversing" not in block:
        raise ValueError(f"{of_both}: this block is Smac's, but not how its robot moves; {TO_ADD}")
    planner = next((STOCK[key] for key, names in OF_2D.items() if block.keys() & names), NO_PLANNER)
    return NO_PLANNER if block.keys() & planner.ignores else planner


def _within_bounds(values: dict[str, Any]) -> dict[str, Any]:
    """Smac takes any penalty. One that is out of our bounds counts as the nearest that is not."""
    for name in values.keys() & {"cost_penalty", "reverse_penalty"}:
        low, high = PlannerConfig.parameters()[name].bounds or (0, 0)
        if type(values[name]) in (int, float) and values[name] >= 0:
            values[name] = min(max(values[name], low), high)
    return values


def _without_auto(block: Block) -> dict[str, Any]:
    """`motion_model: auto` leaves the model to the block's other settings."""
    model = str(block.get("motion_model", "auto")).strip().lower()
    others = {name: value for name, value in block.items() if name != "motion_model"}
    return others if model == "auto" else others | {"motion_model": model}


def _plugin_name(written: Any) -> str:
    return str(written).replace("/", "::")  # Humble's have a slash


def _radius(block: Block) -> float | None:
    described = PlannerConfig.parameters()[RADIUS]
    return described.checked(RADIUS, block[RADIUS]) if RADIUS in block else None


def _search_model(block: Block) -> str:
    return str(block.get("motion_model_for_search", "")).upper()


def _expands_in_reverse(block: Block) -> bool:
    name = "allow_reverse_expansion"
    return Parameter(False, "").checked(name, block.get(name, False))
