"""Which cells can reach each other, so that a hopeless request needs no search."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from planner_node.concurrency.threads import for_each
from planner_node.costs.windows import Window

TILE = 256  # a tile has at most TILE * TILE / 2 pieces, which fits 16 bits


class Regions:
    """The connected regions of the cells that have none of the `barriers` flags.

    Four neighbours decide it for eight as well, since a diagonal step needs both side cells.
    Each tile is labelled alone and its pieces are joined across the seams, so a changed map
    relabels only the tiles that the `changed` windows touch.
    """

    def __init__(
        self,
        flags: NDArray[np.uint8],
        barriers: int,
        previous: "Regions | None" = None,
        changed: Sequence[Window] = (),
    ) -> None:
        tiles = list(Window.whole(flags.shape).tiles(TILE))
        self._pieces: NDArray[np.uint16]
        self._counts: NDArray[np.int64]
        if previous is None:
            self._pieces = np.empty(flags.shape, np.uint16)
            self._counts = np.zeros([-(-side // TILE) for side in flags.shape], np.int64)
        else:
            self._pieces, self._counts = previous._pieces.copy(), previous._counts.copy()
            touched = np.zeros(self._counts.shape, bool)
            for rows, columns in changed:
                touched[
                    rows.start // TILE : (rows.stop - 1) // TILE + 1,
                    columns.start // TILE : (columns.stop - 1) // TILE + 1,
                ] = True
            tiles = [tiles[number] for number in np.flatnonzero(touched)]

        def label(tile: Window) -> None:
            self._pieces[tile], count = ndimage.label(flags[tile] & barriers == 0)
            self._counts[tile.rows.start // TILE, tile.columns.start // TILE] = count

        for_each(tiles, label)
        self._pieces_before = self._counts.cumsum().reshape(self._counts.shape) - self._counts
        self._region_of_piece = self._join_pieces()

    def at(self, row: Any, column: Any) -> Any:
        """The regions of arrays of cells: equal where they connect, 0 at a barrier."""
        return self._region_of_piece[self._piece(row, column)]

    def of(self, row: int, column: int) -> int:
        """The region of one cell that is no barrier, at a tenth of the cost of `at`."""
        before = self._pieces_before.item(row // TILE, column // TILE)
        return self._region_of_piece.item(before + self._pieces.item(row, column))

    def is_among(self, regions: Collection[int], window: Window) -> NDArray[np.bool_]:
        """Which cells of a window lie in one of these regions."""
        found = self.at(*np.ogrid[window])
        return np.logical_or.reduce([found == region for region in regions])

    def _piece(self, row: Any, column: Any) -> Any:
        local = self._pieces[row, column]
        return (self._pieces_before[row // TILE, column // TILE] + local) * (local > 0)

    def _join_pieces(self) -> NDArray[np.int32]:
        rows, columns = np.ogrid[: self._pieces.shape[0], : self._pieces.shape[1]]
        seam_rows, seam_columns = rows[TILE::TILE], columns[:, TILE::TILE]
        before, after = (
            np.append(
                self._piece(seam_rows - step, columns), self._piece(rows, seam_columns - step)
            )
            for step in (1, 0)
        )
        joined = (before > 0) & (after > 0)
        size = self._counts.sum() + 1
        seams = sparse.coo_matrix((joined[joined], (before[joined], after[joined])), (size, size))
        # Piece 0 stands for the barriers. It joins nothing and comes first, so its region is 0.
        return connected_components(seams, directed=False)[1]
