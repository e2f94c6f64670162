"""A CSV of stops, as spreadsheets save it: x, y and optionally yaw, with or without a header."""

import csv
import math
import re
from itertools import pairwise
from pathlib import Path

from planner_node.cli.arguments import UsageError

MAX_BYTES = 5_000_000
SEPARATORS = ";\t,"  # a comma last, since beside another separator it is a decimal comma
NUMBER = r"[-+\u2212]?[.,]?\d"
QUOTED = r'"[^"]*"'
COLUMN_OF_WORD = {"x": "x", "y": "y"} | dict.fromkeys(("yaw", "theta", "heading", "angle"), "yaw")
METRES = dict.fromkeys(("", "m", "metres", "meters"), 1.0) | {"cm": 0.01, "mm": 0.001}
RADIANS = dict.fromkeys(("", "rad", "radians"), 1.0)
DEGREES = dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
UNITS = {"x": METRES, "y": METRES, "yaw": RADIANS | DEGREES}

Row = tuple[int, list[str]]  # its line number, and its cells


def read_stops(file: Path) -> list[tuple[float, ...]]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"over {MAX_BYTES:,} bytes, too large for a list of stops")
        return _stops(file.read_text("utf-8-sig", errors="replace"))
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{file}: {error}") from None


def _stops(text: str) -> list[tuple[float, ...]]:
    if "\0" in text:
        raise ValueError("this is not UTF-8 text; save it as CSV (UTF-8)")
    lines = text.splitlines(keepends=True)
    separator = _separator(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    rows = [row for row in rows if any(row[1]) and not _is_remark(row[1])]
    for index, (line, cells) in enumerate(rows):
        if columns := _header(line, cells):  # whatever stands above it is a title
            for number, below in rows[index + 1 :]:
                if any(below[len(cells) :]):  # perhaps decimal commas between commas
                    raise ValueError(f"line {number}: there are more cells than the header has")
            stops = [_stop(row, columns, separator) for row in rows[index + 1 :]]
            break
    else:
        stops = [_stop(row, _unnamed(row, separator), separator) for row in rows]
        if len(stops) > 1 and all(len(stop) == 3 for stop in stops) and _counts_up(stops):
            raise ValueError(
                "the first column may be x or a row number; add a header such as id,x,y"
            )
    if not stops:
        raise ValueError("there are no stops in it")
    return stops


def _separator(lines: list[str]) -> str:
    """The first that most lines with a number in them have."""
    bare = [re.sub(QUOTED, "", line) for line in lines if re.search(r"\d", line)]
    return next(
        (mark for mark in SEPARATORS if 2 * sum(mark in line for line in bare) > len(bare)), ","
    )


def _is_remark(cells: list[str]) -> bool:
    """A comment, Excel's `sep=` line, or totals. `#3` or `#DIV/0!` beside numbers is none."""
    comment = cells[0].startswith("#") and not any(re.match(NUMBER, cell) for cell in cells)
    return comment or bool(re.fullmatch(r"sep=.?|totals?:?|sum:?", cells[0].lower()))


def _counts_up(stops: list[tuple[float, ...]]) -> bool:
    return stops[0][0] in (0, 1) and all(b[0] == a[0] + 1 for a, b in pairwise(stops))


def _header(line: int, cells: list[str]) -> dict[str, tuple[int, float]] | None:
    """Each column's index and its unit in metres or radians, if this row names x and y."""
    named = {}
    for index, cell in enumerate(cells):
        word, *unit = re.findall(r"[a-z°]+", cell.lower()) or [""]
        if word == "qw":
            raise ValueError(f"line {line}: give each orientation as a yaw, not a quaternion")
        if word in COLUMN_OF_WORD:
            if COLUMN_OF_WORD[word] in named:
                raise ValueError(f"line {line}: two columns give {COLUMN_OF_WORD[word]}")
            named[COLUMN_OF_WORD[word]] = index, " ".join(unit)
    if not named.keys() >= {"x", "y"}:
        return None
    for name, (index, unit_name) in named.items():
        if unit_name not in UNITS[name]:
            raise ValueError(
                f"line {line}: the unit of {cells[index]!r} is not known; use m or rad"
            )
    return {name: (index, UNITS[name][unit_name]) for name, (index, unit_name) in named.items()}


def _unnamed(row: Row, separator: str) -> dict[str, tuple[int, float]]:
    """Without a header, the numbers are x, y and yaw. A stop's name may stand before or after."""
    line, cells = row
    numbers = [index for index, cell in enumerate(cells) if re.match(NUMBER, cell)]
    if len(numbers) not in (2, 3) or numbers[-1] - numbers[0] != len(numbers) - 1:
        shown = separator.join(cells)[:60]
        raise ValueError(f"line {line}: expected x, y and perhaps yaw, or a header, not {shown!r}")
    return {name: (index, 1) for name, index in zip(("x", "y", "yaw"), numbers, strict=False)}


def _stop(row: Row, columns: dict[str, tuple[int, float]], separator: str) -> tuple[float, ...]:
    line, cells = row
    numbers = []
    for name in ("x", "y", "yaw"):
        index, unit = columns.get(name, (len(cells), 1))
        cell = cells[index] if index < len(cells) else ""
        if name == "yaw" and not cell:
            break
        plain = cell.replace("\u2212", "-")
        try:
            numbers.append(float(plain if separator == "," else plain.replace(",", ".")) * unit)
        except ValueError:
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise ValueError(f"line {line}: {name} must be a number, not {cell[:40]!r}")
    if numbers[2:] and abs(numbers[2]) > math.tau + 0.01:
        raise ValueError(
            f"line {line}: a yaw is in radians; for degrees, head its column `yaw (deg)`"
        )
    return tuple(numbers)
