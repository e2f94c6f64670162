"""Which cells can reach each other, so that a hopeless request needs no search.

Cells in one region may yet have no path between them, if a rule forbids a direction.

Four neighbours decide it for eight as well, since a diagonal step needs both side cells. Each tile
is cut into pieces, which are joined across the seams. Nothing is stored for each cell, and a
changed map looks again only at the tiles that have changed.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.costs.pieces import (
    TILE,
    Link,
    Links,
    Pieces,
    PiecesPointer,
    find_pieces,
    join,
    number_sets,
    piece_at,
)
from cython.cimports.planner_node.growth import assert_reserved, zeroed
from cython.cimports.planner_node.raster import Box, Raster, box_of, raster_of, row_of

from planner_node.maps.windows import Window


@cython.final
@cython.cclass
class Regions:
    """The connected regions of the cells that have none of the `barriers` flags, from 1 up.

    With `previous`, the flags differ from its own only in the `changed` windows.
    """

    flag_array: Any
    flags: Raster
    barriers: cython.uchar
    across: cython.int  # tiles in a row of them
    tiles: cython.int
    first_piece: cython.p_int  # of each tile, and then the number of pieces
    region_of_piece: cython.p_int  # from 0
    links: Links
    link_count: cython.Py_ssize_t
    most_links: cython.Py_ssize_t

    def __init__(
        self, flags: Any, barriers: int, previous: Any = None, changed: Sequence[Window] = ()
    ) -> None:
        self.flag_array, self.flags, self.barriers = flags, raster_of(flags), barriers
        self.across = (self.flags.width - 1) // TILE + 1
        self.tiles = self.across * ((self.flags.height - 1) // TILE + 1)
        old: Regions = previous or Regions.__new__(Regions)  # which has no links
        marks = bytearray(self.tiles)
        is_stale: cython.p_uchar = marks
        stale: cython.Py_ssize_t = 0
        for window in [Window.whole(flags.shape)] if previous is None else changed:
            stale += self.mark_tiles(box_of(window), is_stale)

        self.most_links, size = old.link_count + stale * 2 * TILE, cython.sizeof(cython.int)
        self.links = cython.cast(Links, zeroed(self.most_links, cython.sizeof(Link)))
        self.first_piece = cython.cast(cython.p_int, zeroed(self.tiles + 1, size))
        with cython.nogil:
            self.count_pieces(old, is_stale)
            self.link_pieces(old, is_stale)
        pieces: cython.int = self.first_piece[self.tiles]
        self.region_of_piece = cython.cast(cython.p_int, zeroed(pieces, size))
        with cython.nogil:
            self.join_pieces()

    def __dealloc__(self) -> None:
        free(self.first_piece)
        free(self.region_of_piece)
        free(self.links)

    def of(self, row: cython.int, column: cython.int) -> int:
        """The region of one cell; 0 at a barrier or off the map."""
        on_map: cython.bint = 0 <= row < self.flags.height and 0 <= column < self.flags.width
        if not (on_map and self.is_open(row, column)):
            return 0
        tile: cython.int = row // TILE * self.across + column // TILE
        regions: cython.p_int = self.region_of_piece + self.first_piece[tile]
        pieces = cython.declare(Pieces)
        pieces.count = 0
        piece: cython.int
        for piece in range(self.first_piece[tile + 1] - self.first_piece[tile]):
            if regions[piece] != regions[0]:
                return regions[self.piece_of(tile, cython.address(pieces), row, column)] + 1
        return regions[0] + 1

    def within(self, window: Window) -> np.ndarray:
        """The region of each cell in a window of the map; 0 at a barrier."""
        box: Box = box_of(window)
        array = np.zeros(self.flag_array[window].shape, np.int32)
        regions: Raster = raster_of(array.view(np.uint8))
        up: cython.int
        right: cython.int
        with cython.nogil:
            for up in range(box.bottom // TILE, (box.bottom + regions.height - 1) // TILE + 1):
                for right in range(
                    box.left // TILE, (min(box.right, self.flags.width) - 1) // TILE + 1
                ):
                    self.paint(up * self.across + right, box, regions)
        return array

    def at(self, rows: Any, columns: Any) -> np.ndarray:
        """The regions of arrays of cells. It takes time in proportion to the whole map."""
        return self.within(Window.whole(self.flag_array.shape))[rows, columns]

    def is_among(self, regions: Collection, window: Window) -> np.ndarray:
        """Which cells of a window lie in one of these regions."""
        found = self.within(window)
        return np.logical_or.reduce([found == region for region in regions])

    @cython.cfunc
    @cython.exceptval(check=False)
    def mark_tiles(self, box: Box, is_stale: cython.p_uchar) -> cython.int:
        """Returns how many were not marked before."""
        marked: cython.int = 0
        up: cython.int
        right: cython.int
        for up in range(box.bottom // TILE, (box.top - 1) // TILE + 1):
            for right in range(box.left // TILE, (box.right - 1) // TILE + 1):
                marked += not is_stale[up * self.across + right]
                is_stale[up * self.across + right] = True
        return marked

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def count_pieces(self, old: Regions, is_stale: cython.p_uchar) -> cython.void:
        pieces = cython.declare(Pieces)
        tile: cython.int
        for tile in range(self.tiles):
            if is_stale[tile]:
                find_pieces(cython.address(pieces), self.flags, self.box_at(tile), self.barriers)
            else:
                pieces.count = old.first_piece[tile + 1] - old.first_piece[tile]
            self.first_piece[tile + 1] = self.first_piece[tile] + pieces.count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link_pieces(self, old: Regions, is_stale: cython.p_uchar) -> cython.void:
        index: cython.Py_ssize_t
        for index in range(old.link_count):
            if not (is_stale[old.links[index].tile] or is_stale[old.links[index].other_tile]):
                self.links[self.link_count] = old.links[index]
                self.link_count += 1
        tile: cython.int
        for tile in range(self.tiles):
            if tile % self.across and (is_stale[tile] or is_stale[tile - 1]):
                self.link_across(tile, 0, 1)
            if tile >= self.across and (is_stale[tile] or is_stale[tile - self.across]):
                self.link_across(tile, 1, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link_across(self, tile: cython.int, down: cython.int, back: cython.int) -> cython.void:
        """Add a link for each opening in the seam below a tile, or in the one on its left."""
        other: cython.int = tile - down * self.across - back
        box: Box = self.box_at(tile)
        pieces = cython.declare(Pieces[2])
        pieces[0].count = pieces[1].count = 0
        was_open: cython.bint = False
        along: cython.int
        for along in range(box.right - box.left if down else box.top - box.bottom):
            row: cython.int = box.bottom + along * back
            column: cython.int = box.left + along * down
            is_open = self.is_open(row, column) and self.is_open(row - down, column - back)
            if is_open and not was_open:
                assert_reserved(self.link_count < self.most_links)
                self.links[self.link_count] = Link(
                    tile=tile,
                    other_tile=other,
                    piece=self.piece_of(tile, pieces, row, column),
                    other_piece=self.piece_of(other, pieces + 1, row - down, column - back),
                )
                self.link_count += 1
            was_open = is_open

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join_pieces(self) -> cython.void:
        index: cython.Py_ssize_t
        for index in range(self.first_piece[self.tiles]):
            self.region_of_piece[index] = index
        for index in range(self.link_count):
            link: Link = self.links[index]
            join(
                self.region_of_piece,
                self.first_piece[link.tile] + link.piece,
                self.first_piece[link.other_tile] + link.other_piece,
            )
        number_sets(self.region_of_piece, self.first_piece[self.tiles])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def paint(self, tile: cython.int, window: Box, regions: Raster) -> cython.void:
        box: Box = self.box_at(tile)
        pieces = cython.declare(Pieces)
        find_pieces(cython.address(pieces), self.flags, box, self.barriers)
        row: cython.int
        run: cython.int
        column: cython.int
        for row in range(max(box.bottom, window.bottom), min(box.top, window.top)):
            painted = cython.cast(cython.p_int, row_of(regions, row - window.bottom))
            first: cython.p_int = pieces.first_run + row - box.bottom
            for run in range(first[0], first[1]):
                piece: cython.int = self.first_piece[tile] + pieces.piece[run]
                start: cython.int = max(box.left + pieces.runs[run].start, window.left)
                stop: cython.int = min(box.left + pieces.runs[run].stop, window.right)
                for column in range(start - window.left, stop - window.left):
                    painted[column] = self.region_of_piece[piece] + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def piece_of(
        self, tile: cython.int, pieces: PiecesPointer, row: cython.int, column: cython.int
    ) -> cython.int:
        """Of an open cell. The tile's `pieces` are found if they are needed and count none yet."""
        if self.first_piece[tile + 1] - self.first_piece[tile] == 1:
            return 0
        if not pieces.count:
            find_pieces(pieces, self.flags, self.box_at(tile), self.barriers)
        return piece_at(pieces, row % TILE, column % TILE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_open(self, row: cython.int, column: cython.int) -> cython.bint:
        return not row_of(self.flags, row)[column] & self.barriers

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def box_at(self, tile: cython.int) -> Box:
        bottom: cython.int = tile // self.across * TILE
        left: cython.int = tile % self.across * TILE
        return Box(
            bottom, min(bottom + TILE, self.flags.height), left, min(left + TILE, self.flags.width)
        )
