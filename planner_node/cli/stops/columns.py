"""What the headings of a list of stops mean, and the stop in a row under them."""

import math
import re
from contextlib import suppress
from typing import NamedTuple

from planner_node.cli.stops.stop import Stop
from planner_node.geometry.poses import yaw_of

NUMBER = r"[-+\u2212]?[.,]?\d"
QUATERNION = "qw", "qx", "qy", "qz"
YAW_WORDS = "yaw", "theta", "heading", "angle"
# These give the yaw if nothing else does. `rz` is a quaternion's only beside `rw`.
OTHER_YAW_WORDS = "orientation", "rotation", "rot", "rz", "facing", "th", "phi", "psi", "θ"
NAME_WORDS = "name", "label", "station", "stop", "waypoint", "id"  # the first that is there counts
NOT_OF_A_STOP = "frame", "map"  # as in frame_id
# These may stand before a quantity, as in pose_x, goal_yaw and rot_w.
POSITION_WORDS = "pose", "position", "pos", "goal", "target"
LETTER_OF_PREFIX = dict.fromkeys(("orientation", "quaternion", "quat", "q"), "q")
LETTER_OF_PREFIX |= dict.fromkeys(("rotation", "rot", "r"), "r")
METRES = dict.fromkeys(("", "m", "metres", "meters"), 1.0) | {"cm": 0.01, "mm": 0.001}
RADIANS = dict.fromkeys(("", "rad", "radian", "radians"), 1.0)
DEGREES = dict.fromkeys(("deg", "degree", "degrees", "°"), math.pi / 180)
UNITS = {"x": METRES, "y": METRES, "yaw": RADIANS | DEGREES}
UNITS |= {part: {"": 1.0} for part in QUATERNION}

Columns = dict[str, tuple[int, float]]  # the index of each, and its unit in metres or radians


class Row(NamedTuple):
    line: int
    cells: list[str]


class Listing(NamedTuple):
    """A stop that has no name has an empty one."""

    stops: list[tuple[int, Stop]]  # each with its line
    unused: list[str]  # the columns and rows of numbers that are not read


def words_of(heading: str) -> list[str]:
    """Its quantity, and then its unit."""
    spaced = re.sub("([a-z])([A-Z])", r"\1 \2", heading).lower()
    words = re.findall(r"[a-z°θ]+", re.sub(r" in (?=\w)", " ", spaced)) or [""]
    while len(words) > 1 and words[0] in POSITION_WORDS:
        del words[0]
    if len(words) > 1 and words[0] in LETTER_OF_PREFIX:
        if words[1] in YAW_WORDS:
            del words[0]
        elif words[1] in ("w", "x", "y", "z"):
            words[:2] = [LETTER_OF_PREFIX[words[0]] + words[1]]
    return words


def columns_under(header: Row) -> Columns | None:
    """None unless it names x and y."""
    line, cells = header
    headings = list(map(words_of, cells))
    quantities = {words[0] for words in headings}
    if not quantities >= {"x", "y"}:
        return None
    column_of = {"x": "x", "y": "y"}
    if quantities.intersection(YAW_WORDS):
        column_of |= dict.fromkeys(YAW_WORDS, "yaw")
    elif quantities & {"rw", "ow", *QUATERNION}:
        column_of |= {letter + part[1]: part for part in QUATERNION for letter in "qro"}
    elif ["w"] in headings and quantities & {"z", "rz"}:
        raise ValueError(f"line {line}: if z and w are a quaternion's, head them qz and qw")
    else:
        column_of |= dict.fromkeys(OTHER_YAW_WORDS, "yaw")

    columns: Columns = {}
    labels: dict[str, int] = {}
    for index, words in enumerate(headings):
        if (column := column_of.get(words[0])) in columns:
            raise ValueError(f"line {line}: two columns give {column}")
        if column and (unit := " ".join(words[1:])) not in UNITS[column]:
            why = f"the unit of {cells[index]!r} is not known; use m, rad or deg"
            raise ValueError(f"line {line}: {why}")
        if column:
            columns[column] = index, UNITS[column][unit]
        elif "frame" in words and words[-1] in ("frame", "id"):
            columns["frame"] = index, 1
        elif words[-1] in NAME_WORDS and set(words).isdisjoint(NOT_OF_A_STOP):
            labels.setdefault(words[-1], index)
    if columns.keys() & QUATERNION and not columns.keys() >= {"qw", "qz"}:
        raise ValueError(f"line {line}: a quaternion needs at least its z and its w")
    if labels:
        columns["name"] = labels[min(labels, key=NAME_WORDS.index)], 1
    return columns


def columns_with_no_header(row: Row) -> Columns:
    """The numbers are x, y and yaw. A stop's name may stand before or after them."""
    numbers = [index for index, cell in enumerate(row.cells) if re.match(NUMBER, cell)]
    if len(numbers) not in (2, 3) or numbers[-1] - numbers[0] != len(numbers) - 1:
        shown = ", ".join(row.cells)[:60]
        why = f"expected x, y and perhaps yaw, or a header, not {shown!r}"
        raise ValueError(f"line {row.line}: {why}")
    columns: Columns = {n: (i, 1) for n, i in zip(("x", "y", "yaw"), numbers, strict=False)}
    return columns | {"name": (0 if numbers[0] else numbers[-1] + 1, 1)}


def unused_numbers(header: Row, columns: Columns, rows: list[Row]) -> list[str]:
    """The headings of the other columns that hold numbers."""
    used = {index for index, _ in columns.values()}
    numbers = {n for row in rows for n, cell in enumerate(row.cells) if re.match(NUMBER, cell)}
    return [header.cells[index] or f"column {index + 1}" for index in sorted(numbers - used)]


def stop_in(row: Row, columns: Columns, decimal_mark: str = ".") -> tuple[int, Stop]:
    """With its line. A point is always a decimal mark too."""
    line, cells = row

    def text(name: str) -> str:
        return "".join(cells[columns[name][0] :][:1]) if name in columns else ""

    def number(name: str) -> float:
        with suppress(ValueError):
            plain = text(name).replace("\u2212", "-").replace(decimal_mark, ".")
            if math.isfinite(value := float(plain) * columns[name][1]):
                return value
        raise ValueError(f"line {line}: {name} must be a number, not {text(name)[:40]!r}")

    if text("frame").lstrip("/") not in ("", "map") and not re.match(NUMBER, text("frame")):
        raise ValueError(f"line {line}: it is in the frame {text('frame')[:40]}, and not in map")
    pose = [number("x"), number("y")]
    if text("yaw"):
        pose.append(number("yaw"))
        if abs(pose[2]) > math.tau + 0.01:
            cure = "for degrees, head it `yaw (deg)`"
            raise ValueError(f"line {line}: a yaw is in radians; {cure}")
    elif any(map(text, QUATERNION)):
        pose.append(yaw_of(*(number(part) if part in columns else 0 for part in QUATERNION)))
    return line, Stop(text("name"), tuple(pose))
