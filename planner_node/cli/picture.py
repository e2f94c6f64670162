"""Pictures of a map and its paths, with axes in metres."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from planner_node.cli.arguments import UsageError
from planner_node.cli.palette import COLOURS, kinds_of, shrunk
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.geometry.footprint import Body
from planner_node.lanes import RouteGraph
from planner_node.planners.plan import Plan

MAX_PIXELS_ACROSS = 1400
PADDING = 1.0  # metres shown around the known cells


class Picture:
    def __init__(self, costmap: Costmap | None, title: str) -> None:
        self._figure = Figure(figsize=(10, 8), dpi=130, constrained_layout=True)
        self._axes = self._figure.add_subplot(xlabel="x (m)", ylabel="y (m)", aspect="equal")
        self._axes.set_title(as_text(title), loc="left")
        self._areas: list[Patch] = []
        if costmap is not None:
            self._add_map(costmap)

    def _add_map(self, costmap: Costmap) -> None:
        grid, axes = costmap.grid, self._axes
        kinds, cells_per_pixel = shrunk(kinds_of(costmap), MAX_PIXELS_ACROSS)
        left, right, bottom, top = np.add(grid.known_bounds(), PADDING * np.array([-1, 1, -1, 1]))
        self._figure.set_figheight(9.2 * min(max((top - bottom) / (right - left), 0.25), 1.2) + 1.5)
        self._areas = [Patch(color=colour, label=name) for name, colour in COLOURS.items()][:0:-1]
        placed = Affine2D().scale(grid.resolution * cells_per_pixel).rotate(grid.origin[2])
        axes.imshow(
            kinds,
            cmap=ListedColormap(list(COLOURS.values())),
            vmin=-0.5,
            vmax=len(COLOURS) - 0.5,
            origin="lower",
            extent=(0, kinds.shape[1], 0, kinds.shape[0]),
            interpolation="nearest",
            transform=placed.translate(*grid.origin[:2]) + axes.transData,
        )
        axes.set(xlim=(left, right), ylim=(bottom, top), facecolor=COLOURS["unknown"])

    def add_grid_path(self, plan: Plan) -> None:
        label = f"grid path, {plan.length:.2f} m"
        self._axes.plot(*plan.waypoints.T, color="#8e5bd0", linewidth=1.1, label=label)

    def add_lanes(self, graph: RouteGraph, open_lanes: Sequence[tuple[Any, Any, float]]) -> None:
        passable = set(open_lanes)
        for is_open, label, colour in ((True, "lanes", "#7d8590"), (False, "blocked", "#d1242f")):
            lines = [
                (graph.nodes[a], graph.nodes[b])
                for a, b, cost in graph.lanes()
                if ((a, b, cost) in passable) == is_open
            ]
            if lines:
                self._add_lines(lines, colors=colour, lw=1, label=label)
        self._axes.plot(*np.transpose(list(graph.nodes.values())), ".", color="#7d8590")
        self._axes.autoscale_view()

    def add_stops(self, stops: Sequence[Sequence[float]], order: list[int]) -> None:
        """Each with its index; those that are left out in red."""
        for index, stop in enumerate(stops):
            colour = "#0969da" if index in order else "#d1242f"
            disc = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour}
            place = stop[0], stop[1]
            self._axes.annotate(str(index), place, ha="center", va="center", size=8, bbox=disc)

    def add_path(self, plan: Plan, config: PlannerConfig) -> None:
        self.add_line(plan.waypoints, f"path, {plan.length:.2f} m")
        if config.is_shaped:
            self._add_bodies(plan, config.body)
            self._add_reversing(plan)

    def _add_bodies(self, plan: Plan, body: Body) -> None:
        """At the ends and the cusps, with a line ahead from the base point, and faintly between."""
        marked, between = plan.poses[[0, *plan.cusps, -1]], plan.poses[plan.to_show(body.reach)]
        for poses, alpha, label in ((between, 0.3, None), (marked, 1, "body")):
            lines = list(body.drawn_at(poses))
            self._add_lines(lines, colors="#0969da", lw=0.8, alpha=alpha, label=label)
        ahead = body.half_width * np.column_stack([np.cos(marked[:, 2]), np.sin(marked[:, 2])])
        self._add_lines(np.stack([marked[:, :2], marked[:, :2] + ahead], 1), colors="#23272e", lw=1)

    def _add_reversing(self, plan: Plan) -> None:
        if len(steps := plan.reversing_steps()):
            self._add_lines(steps, colors="#bf3989", lw=2.4, capstyle="round", label="reversing")
        if len(plan.cusps):
            self._axes.plot(*plan.poses[plan.cusps, :2].T, "D", color="#bf3989", label="cusp")

    def _add_lines(self, lines: Any, **style: Any) -> None:
        self._axes.add_collection(LineCollection(lines, zorder=2, **style))

    def add_line(self, points: NDArray[np.float64], label: str) -> None:
        axes = self._axes
        axes.plot(*points.T, color="#0969da", linewidth=2.2, label=label)
        axes.plot(*points[0], "o", color="#1a9e4b", markersize=9, label="start")
        axes.plot(*points[-1], "*", color="#d1242f", markersize=14, label="goal")
        axes.set_xlim(_including(axes.get_xlim(), points[:, 0]))
        axes.set_ylim(_including(axes.get_ylim(), points[:, 1]))

    def save(self, file: Path) -> None:
        lines = self._axes.get_legend_handles_labels()[0]
        self._axes.legend(
            handles=lines + self._areas,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=3.6,
            ncol=4,
            frameon=False,
        )
        save_figure(self._figure, file)


def as_text(name: str) -> str:
    """matplotlib would read dollar signs as a formula."""
    return name.replace("$", r"\$")


def save_figure(figure: Figure, file: Path) -> None:
    try:
        figure.savefig(file, bbox_inches="tight")
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _including(limits: tuple[float, float], values: NDArray[np.float64]) -> tuple[float, float]:
    return min(limits[0], values.min() - PADDING), max(limits[1], values.max() + PADDING)
