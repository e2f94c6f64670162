"""All that the parameters name beside the map, changed as one."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack

from planner_node.config.node_settings import SiteSettings
from planner_node.errors import PlanningError, Reason
from planner_node.lanes import LanePlanner, RouteGraph
from planner_node.planner import Planner
from planner_node.planners.interface import PlannerSource
from planner_node.sources.source import Source


class SiteSources:
    def __init__(
        self,
        floor: Planner,
        sources: Sequence[Source],
        lanes_changed: Callable[[], None] = lambda: None,
    ) -> None:
        self._floor, self._sources, self._lanes_changed = floor, sources, lanes_changed
        self._lanes: LanePlanner | None = None

    @property
    def graph(self) -> RouteGraph | None:
        return self._lanes.graph if self._lanes else None

    @property
    def planner(self) -> PlannerSource:
        """The one for the lanes or, with none, for open floor."""
        return self._lanes or self._floor

    def use(self, settings: SiteSettings, names: Collection[str]) -> None:
        """The parameters with these names have been set. A ValueError changes nothing."""
        graph = self.graph
        if "graph_file" in names:
            graph = RouteGraph.load(settings.graph_file) if settings.graph_file else None
        closed = graph.lanes_named(settings.closed_ids) if graph else frozenset()
        with ExitStack() as undo:
            changes = [
                source.opened(getattr(settings, source.parameter), undo)
                for source in self._sources
                if source.parameter in names
            ]
            undo.pop_all()
        for change in changes:
            change()
        if graph is not self.graph or (graph and closed != graph.closed):
            if graph is not None:
                graph.closed = closed
            self._lanes = LanePlanner(self._floor, graph) if graph else None
            self._lanes_changed()

    def ready_planner(self, frame: str) -> PlannerSource:
        """`planner`, once all that was named is here and in the map's frame."""
        for source in self._sources:
            source.require(frame)
        if (graph := self.graph) and graph.frame != frame:
            message = f"the lanes are in the frame {graph.frame}, but the map is in {frame}"
            raise PlanningError(Reason.TF_ERROR, message)
        return self.planner

    def close(self) -> None:
        for source in self._sources:
            source.close()
