"""A CSV of stops, as spreadsheets save it: with or without a header."""

import csv
import math
import re
from contextlib import suppress
from itertools import pairwise

from planner_node.cli.stops.stop import Stop
from planner_node.geometry.poses import yaw_of

SEPARATORS = ";\t, "  # beside one of the first two, a comma is a decimal comma
NUMBER = r"[-+\u2212]?[.,]?\d"
QUOTED = r'"[^"]*"'
QUATERNION = "qw", "qx", "qy", "qz"
COLUMN_OF_WORD = {word: word for word in ("x", "y", *QUATERNION)}
COLUMN_OF_WORD |= dict.fromkeys(("yaw", "theta", "heading", "angle"), "yaw")
# These may stand before an axis, as in pose_x and rot_w.
POSITION_WORDS = "pose", "position", "pos"
ROTATION_WORDS = "orientation", "rotation", "rot", "quaternion", "quat", "q"
NAME_WORDS = "name", "label", "station", "stop", "waypoint", "id"  # the first that is there counts
METRES = dict.fromkeys(("", "m", "metres", "meters"), 1.0) | {"cm": 0.01, "mm": 0.001}
RADIANS = dict.fromkeys(("", "rad", "radians"), 1.0)
DEGREES = dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
UNITS = {"x": METRES, "y": METRES, "yaw": RADIANS | DEGREES}
UNITS |= {part: {"": 1.0} for part in QUATERNION}

Row = tuple[int, list[str]]  # its line number, and its cells
Columns = dict[str, tuple[int, float]]  # the index and the unit of each


def stops_in_csv(text: str) -> list[Stop]:
    """A stop that has no name gets an empty one. A ValueError names the line that is wrong."""
    lines = text.splitlines(keepends=True)
    separator = _separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    every = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    rows = [row for row in every if any(row[1]) and not _is_remark(row[1])]
    if separator == " ":  # as numpy saves them; names with spaces in them would shift the columns
        for line, cells in rows[1:]:
            if not all(re.match(NUMBER, cell) for cell in cells if cell):
                raise ValueError(f"line {line}: with names, put commas between the columns")
    for line, cells in [*rows, *_header_in_a_comment(every, rows)]:
        if columns := _header(line, cells):
            below = [row for row in rows if row[0] > line]  # whatever stands above it is a title
            for number, more in below:
                if any(more[len(cells) :]):  # perhaps decimal commas between commas
                    raise ValueError(f"line {number}: there are more cells than the header has")
                if separator == " " and len([*filter(None, more)]) != len([*filter(None, cells)]):
                    raise ValueError(f"line {number}: there are fewer cells than the header has")
            return [_stop(row, columns, separator) for row in below]
    if separator == " " and rows and not all(re.match(NUMBER, c) for c in rows[0][1] if c):
        raise ValueError(f"line {rows[0][0]}: with names, put commas between the columns")
    stops = [_stop(row, _unnamed(row, separator), separator) for row in rows]
    if len(stops) > 1 and _counts_up([stop.pose for stop in stops]):
        raise ValueError("the first column may be x or a row number; add a header such as id,x,y")
    return stops


def _separator(lines: list[str]) -> str:
    """The first that most lines with a number in them have."""
    bare = [re.sub(QUOTED, "", line) for line in lines if re.search(r"\d", line)]
    bare = [line for line in bare if not line.startswith("# ")]
    return next(
        (mark for mark in SEPARATORS if 2 * sum(mark in line for line in bare) > len(bare)), ","
    )


def _is_comment(cells: list[str]) -> bool:
    """`#3` or `#DIV/0!` beside numbers is none."""
    is_marked = bool(cells) and cells[0].startswith("#")
    return is_marked and (cells[0] == "#" or not any(re.match(NUMBER, cell) for cell in cells))


def _header_in_a_comment(every: list[Row], rows: list[Row]) -> list[Row]:
    """numpy's: the comment just above the numbers, if it has a plain heading for each column."""
    above = [row for row in every if rows and row[0] < rows[0][0] and _is_comment(row[1])]
    if not above:
        return []
    line, (first, *others) = above[-1]
    cells = [*filter(None, [first.lstrip("# ")]), *others]
    is_plain = all(re.fullmatch(r"\S*( ?[(\[]\S+)?", cell) for cell in cells)
    begins_well = bool(cells) and _words(cells[0])[0] in (*COLUMN_OF_WORD, *NAME_WORDS)
    return [(line, cells)] if is_plain and begins_well and len(cells) == len(rows[0][1]) else []


def _words(heading: str) -> list[str]:
    """Its quantity, and then its unit."""
    words = re.findall(r"[a-z°]+", re.sub(r" in (?=\w)", " ", heading.lower())) or [""]
    while len(words) > 1 and words[0] in POSITION_WORDS:
        del words[0]
    if len(words) > 1 and words[0] in ROTATION_WORDS:
        words[:2] = [words[1] if words[1] == "yaw" else f"q{words[1]}"]
    return words


def _is_remark(cells: list[str]) -> bool:
    """A comment, Excel's `sep=` line, or totals."""
    return _is_comment(cells) or bool(re.fullmatch(r"sep=.?|totals?:?|sum:?", cells[0].lower()))


def _counts_up(poses: list[tuple[float, ...]]) -> bool:
    """Whether the first of three columns does."""
    is_full = poses[0][0] in (0, 1) and all(len(pose) == 3 for pose in poses)
    return is_full and all(b[0] == a[0] + 1 for a, b in pairwise(poses))


def _header(line: int, cells: list[str]) -> Columns | None:
    """Each column's index and its unit in metres or radians, if this row names x and y."""
    named: dict[str, tuple[int, str]] = {}
    labels: dict[str, int] = {}
    for index, cell in enumerate(cells):
        words = _words(cell)
        if column := COLUMN_OF_WORD.get(words[0]):
            if column in named:
                raise ValueError(f"line {line}: two columns give {column}")
            named[column] = index, " ".join(words[1:])
        elif words[-1] in NAME_WORDS:
            labels.setdefault(words[-1], index)
    if "yaw" in named:
        named = {name: place for name, place in named.items() if name not in QUATERNION}
    if not named.keys() >= {"x", "y"}:
        return None
    for name, (index, unit_name) in named.items():
        if unit_name not in UNITS[name]:
            raise ValueError(
                f"line {line}: the unit of {cells[index]!r} is not known; use m or rad"
            )
    if named.keys() & set(QUATERNION) and not named.keys() >= {"qw", "qz"}:
        raise ValueError(f"line {line}: a quaternion needs at least its z and its w")
    columns = {name: (index, UNITS[name][unit_name]) for name, (index, unit_name) in named.items()}
    if labels:
        columns["name"] = labels[min(labels, key=NAME_WORDS.index)], 1
    return columns


def _unnamed(row: Row, separator: str) -> Columns:
    """Without a header, the numbers are x, y and yaw. A stop's name may stand before or after."""
    line, cells = row
    numbers = [index for index, cell in enumerate(cells) if re.match(NUMBER, cell)]
    if len(numbers) not in (2, 3) or numbers[-1] - numbers[0] != len(numbers) - 1:
        shown = separator.join(cells)[:60]
        raise ValueError(f"line {line}: expected x, y and perhaps yaw, or a header, not {shown!r}")
    columns: Columns = {n: (i, 1) for n, i in zip(("x", "y", "yaw"), numbers, strict=False)}
    return columns | {"name": (0 if numbers[0] else numbers[-1] + 1, 1)}


def _stop(row: Row, columns: Columns, separator: str) -> Stop:
    line, cells = row

    def text(name: str) -> str:
        return "".join(cells[columns[name][0] :][:1]) if name in columns else ""

    def number(name: str) -> float:
        plain = text(name).replace("\u2212", "-")
        with suppress(ValueError):
            value = float(plain if separator == "," else plain.replace(",", ".")) * columns[name][1]
            if math.isfinite(value):
                return value
        raise ValueError(f"line {line}: {name} must be a number, not {text(name)[:40]!r}")

    pose = [number("x"), number("y")]
    if text("yaw"):
        pose.append(number("yaw"))
        if abs(pose[2]) > math.tau + 0.01:
            cure = "for degrees, head its column `yaw (deg)`"
            raise ValueError(f"line {line}: a yaw is in radians; {cure}")
    elif any(map(text, QUATERNION)):
        pose.append(yaw_of(*(number(part) if part in columns else 0 for part in QUATERNION)))
    return Stop(text("name"), tuple(pose))
