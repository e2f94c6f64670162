"""Workspaces on loan, so that threads can search at once and no request allocates one."""

from collections import deque
from contextlib import AbstractContextManager

from planner_node.search.core.workspace import Workspace

KEPT = 2


class WorkspacePool:
    def __init__(self) -> None:
        self._idle: deque[Workspace] = deque(maxlen=KEPT)

    def borrow(self, cells: int) -> AbstractContextManager[Workspace]:
        """One for a cost grid of this size, for the length of a `with` block."""
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(cells)
        return _Loan(workspace if workspace.capacity >= cells else Workspace(cells), self._idle)


class _Loan:
    """A class, since a generator's overhead would show in the time of a short plan."""

    def __init__(self, workspace: Workspace, idle: deque[Workspace]) -> None:
        self._workspace, self._idle = workspace, idle

    def __enter__(self) -> Workspace:
        return self._workspace

    def __exit__(self, *_: object) -> None:
        self._idle.append(self._workspace)
