"""Zones for tests, as the entries of a VDA 5050 zone set.

An area is (left, bottom, right, top) in metres, or a list of vertices.
"""

import json
import math

import numpy as np

from planner_node import parse_zones

EAST, NORTH, WEST, SOUTH = 0.0, math.pi / 2, math.pi, -math.pi / 2


def entry(kind, area, name=None, **fields):
    if np.ndim(area) == 1:
        left, bottom, right, top = area
        area = (left, bottom), (right, bottom), (right, top), (left, top)
    vertices = [{"x": float(x), "y": float(y)} for x, y in area]
    name = name or "{} at {x:.4f} {y:.4f}".format(kind.lower(), **vertices[0])
    return {"zoneId": name, "zoneType": kind, "vertices": vertices} | fields


def blocked(area, name=None):
    return entry("BLOCKED", area, name)


def one_way(area, direction, limitation="RESTRICTED", name=None):
    return entry("DIRECTED", area, name, direction=direction, directedLimitation=limitation)


def two_way(area, direction, limitation="RESTRICTED", name=None):
    return entry("BIDIRECTED", area, name, direction=direction, bidirectedLimitation=limitation)


def slow(area, speed, name=None):
    return entry("SPEED_LIMIT", area, name, maximumSpeed=speed)


def penalty(area, factor, name=None):
    return entry("PENALTY", area, name, penaltyFactor=factor)


def priority(area, factor, name=None):
    return entry("PRIORITY", area, name, priorityFactor=factor)


def strip(start, end, width):
    """The vertices of a rectangle about the line between two points."""
    start, end = complex(*start[:2]), complex(*end[:2])
    aside = 0.5j * width * (end - start) / abs(end - start)
    return [(z.real, z.imag) for z in (start - aside, end - aside, end + aside, start + aside)]


def zone_text(entries):
    return json.dumps({"zoneSet": {"mapId": "map", "zoneSetId": "test", "zones": list(entries)}})


def zone_set(entries):
    return parse_zones(zone_text(entries))
