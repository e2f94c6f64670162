"""Workspaces on loan, so that threads can search at once and no request allocates one."""

from collections import deque

from planner_node.search.workspace import Workspace

KEPT = 2


class WorkspacePool:
    def __init__(self) -> None:
        self._idle: deque[Workspace] = deque(maxlen=KEPT)

    def take(self, cells: int) -> Workspace:
        try:
            workspace = self._idle.pop()
        except IndexError:
            return Workspace(cells)
        return workspace if workspace.capacity >= cells else Workspace(cells)

    def give_back(self, workspace: Workspace) -> None:
        self._idle.append(workspace)
