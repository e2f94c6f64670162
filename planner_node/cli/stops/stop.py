"""A named place to drive to."""

from typing import NamedTuple


class Stop(NamedTuple):
    name: str  # its number from 0, if its file gives it none
    pose: tuple[float, ...]
