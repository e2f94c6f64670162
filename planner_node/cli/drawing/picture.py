"""Pictures of a map and its paths, with axes in metres."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from planner_node.cli.arguments import UsageError
from planner_node.cli.drawing.palette import COLOURS, kinds_of, names_of_kinds, shrunk
from planner_node.cli.stops.stop import Stop
from planner_node.config import PlannerConfig
from planner_node.geometry.footprint import Body
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Pose
from planner_node.lanes import RouteGraph
from planner_node.maps import OccupancyMap
from planner_node.planner import Planner
from planner_node.planners.plan import Plan
from planner_node.rules.signs import Sign, signs_of

MAX_PIXELS_ACROSS = 1400
ARROWS = 40  # along a path, at most
PADDING = 1.0  # metres shown around the known cells

Style = dict[str, Any]


class Picture:
    def __init__(
        self, planner: Planner | None, title: str, reachable: NDArray | None = None
    ) -> None:
        self._figure = Figure(figsize=(10, 8), dpi=130, constrained_layout=True)
        self._axes = self._figure.add_subplot(xlabel="x (m)", ylabel="y (m)", aspect="equal")
        self._axes.set_title(as_text(title), loc="left")
        self._areas: list[Patch] = []
        if planner is not None:
            costmap = planner.costmap()
            kinds = kinds_of(costmap, planner.speed_mask, reachable)
            self._add_map(costmap.grid, kinds, names_of_kinds(planner.config.robot))
            self._add_zones(signs_of(planner.zones, costmap.grid))

    def _add_map(self, grid: OccupancyMap, kinds: NDArray[np.uint8], names: Sequence[str]) -> None:
        axes = self._axes
        kinds, cells_per_pixel = shrunk(kinds, MAX_PIXELS_ACROSS)
        left, right, bottom, top = np.add(grid.known_bounds(), PADDING * np.array([-1, 1, -1, 1]))
        self._figure.set_figheight(9.2 * min(max((top - bottom) / (right - left), 0.25), 1.2) + 1.5)
        areas = [
            Patch(color=colour, label=name)
            for name, colour in zip(names, COLOURS.values(), strict=True)
        ]
        shown = [areas[kind] for kind in np.unique(kinds)[::-1]]
        # Each type of zone has its own entry.
        self._areas = [area for area in shown if area.get_label() not in ("floor", "closed zone")]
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

    def _add_zones(self, signs: Sequence[Sign]) -> None:
        """Under the paths, but for their names."""
        legend = {}
        for sign in signs:
            fill: Style = {"facecolor": to_rgba(sign.colour, 0.15), "edgecolor": sign.colour}
            legend[sign.kind] = Patch(label=sign.kind, **fill)
            self._axes.add_artist(Polygon(sign.outline, lw=0.8, **fill))
            self._axes.plot(*sign.arrow.T, color=sign.colour, lw=1.4, zorder=1.5)
            self._axes.annotate(
                as_text(sign.text),
                tuple(sign.middle),
                xytext=(-3 * math.sin(sign.slant), 3 * math.cos(sign.slant)),
                textcoords="offset points",
                rotation=math.degrees(sign.slant),
                rotation_mode="anchor",
                ha="center",
                va="bottom" if len(sign.arrow) else "center",
                color=sign.colour,
                size=8,
                bbox={"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.7, "lw": 0},
                in_layout=False,
            )
        self._areas = [*legend.values(), *self._areas]

    def add_grid_path(self, plan: Plan) -> None:
        label = f"grid path, {plan.length:.2f} m"
        self._axes.plot(*plan.waypoints.T, color="#8e5bd0", linewidth=1.1, label=label)

    def add_lanes(self, graph: RouteGraph, open_lanes: Sequence[tuple[Any, Any, float]]) -> None:
        passable = set(open_lanes)
        for is_open, label, colour in (
            (True, "lanes", "#7d8590"),
            (False, "closed or obstructed", "#d1242f"),
        ):
            lines = [
                (graph.nodes[a], graph.nodes[b])
                for a, b, cost in graph.lanes()
                if ((a, b, cost) in passable) == is_open
            ]
            if lines:
                self._add_lines(lines, colors=colour, lw=1, label=label)
        one_way = [(a, b) for a, b, _ in graph.lanes() if a not in graph.edges[b]]
        ends = np.reshape([(graph.nodes[a], graph.nodes[b]) for a, b in one_way], (-1, 2, 2))
        self._add_arrows(ends.mean(axis=1), ends[:, 1] - ends[:, 0], "#7d8590")
        self._axes.plot(*np.transpose(list(graph.nodes.values())), ".", color="#7d8590")
        self._axes.autoscale_view()

    def add_stops(self, stops: Sequence[Stop], is_fine: Sequence[bool]) -> None:
        """Each with its name, and in red if it is not fine."""
        for (name, (x, y, *_)), fine in zip(stops, is_fine, strict=True):
            colour = "#0969da" if fine else "#d1242f"
            box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour}
            self._axes.plot(x, y, "o" if fine else "X", color=colour, markersize=5 if fine else 8)
            beside: Style = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
            self._axes.annotate(as_text(name), (x, y), color=colour, size=8, bbox=box, **beside)

    def add_ways(self, plans: Sequence[Plan]) -> None:
        self._add_lines([plan.waypoints for plan in plans], colors="#0969da", lw=0.8, label="ways")

    def add_barrier(self, place: Pose) -> None:
        ring: Style = {"markersize": 18, "markerfacecolor": "none", "markeredgewidth": 2}
        self._axes.plot(place[0], place[1], "o", color="#d1242f", label="stopped here", **ring)

    def add_caption(self, text: str) -> None:
        lines = [self._axes.get_title("left"), *map(as_text, textwrap.wrap(text, 110))]
        self._axes.set_title("\n".join(lines), loc="left", size=10)

    def add_path(self, plan: Plan, config: PlannerConfig, with_arrows: bool = False) -> None:
        self.add_line(plan.waypoints, f"path, {plan.length:.2f} m", with_arrows)
        if not config.robot.is_round:
            self._add_bodies(plan, config.robot.body)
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

    def _add_arrows(self, places: NDArray, ways: NDArray, colour: str) -> None:
        lengths = np.hypot(*ways.T)
        if (has_way := lengths > 0).any():
            head: Style = {"headwidth": 4, "headlength": 5, "headaxislength": 4.5, "width": 0.0025}
            size: Style = {"angles": "xy", "scale": 70, "pivot": "mid", "zorder": 3}
            units = ways[has_way].T / lengths[has_way]
            self._axes.quiver(*places[has_way].T, *units, color=colour, **head, **size)

    def add_line(self, points: NDArray[np.float64], label: str, with_arrows: bool = False) -> None:
        self._axes.plot(*points.T, color="#0969da", linewidth=2.2, label=label)
        if with_arrows:
            length = distances_along(points)[-1]
            along = np.arange(0.5, length, max(length / ARROWS, 2))
            places = points_at(points, along)
            self._add_arrows(places, points_at(points, along + 0.01) - places, "#033d8b")
        self.add_ends(points[0].tolist(), points[-1].tolist())
        self._include(points)

    def add_ends(self, start: Pose, goal: Pose | None) -> None:
        for end, style, colour, size, label in (
            (start, "o", "#1a9e4b", 9, "start"),
            (goal, "*", "#d1242f", 14, "goal"),
        ):
            if end is not None:
                self._axes.plot(end[0], end[1], style, color=colour, markersize=size, label=label)
                self._include(np.array([end[:2]]))

    def _include(self, points: NDArray[np.float64]) -> None:
        self._axes.set_xlim(_including(self._axes.get_xlim(), points[:, 0]))
        self._axes.set_ylim(_including(self._axes.get_ylim(), points[:, 1]))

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
    """matplotlib would read dollar signs as a formula, and cannot draw undecoded bytes."""
    return name.encode(errors="replace").decode().replace("$", r"\$")


def save_figure(figure: Figure, file: Path) -> None:
    try:
        figure.savefig(file, bbox_inches="tight")
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _including(limits: tuple[float, float], values: NDArray[np.float64]) -> tuple[float, float]:
    return min(limits[0], values.min() - PADDING), max(limits[1], values.max() + PADDING)
