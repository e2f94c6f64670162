"""A CSV of stops, as spreadsheets save it: with or without a header."""

import csv
import re
from itertools import pairwise

from planner_node.cli.stops.columns import (
    NAME_WORDS,
    NUMBER,
    UNITS,
    YAW_WORDS,
    Columns,
    Listing,
    Row,
    columns_under,
    columns_with_no_header,
    stop_in,
    unused_numbers,
    words_of,
)
from planner_node.cli.stops.stop import Stop

SEPARATORS = ";\t, "  # beside one of the first two, a comma is a decimal comma
QUOTED = r'(?<![^;\t, \n])"[^"]*(?:""[^"]*)*"'  # a whole cell, which may have several lines
TOTALS = "(totals?|sum):?$"
REMARK = rf"(sep=.?$|#$|{TOTALS})"  # as a row's first cell
# An apostrophe keeps a name from being taken for a formula by a spreadsheet, or for a remark here.
NEEDS_APOSTROPHE = rf"'*([-+=@]|{REMARK})"


def stops_in_csv(text: str) -> Listing:
    """A ValueError names the line that is wrong."""
    lines = text.splitlines(keepends=True)
    separator = _separator(text)
    decimal_mark = "." if separator == "," else ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    every = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    rows = [row for row in every if any(row[1]) and not _is_remark(row[1])]
    totals = [
        f"line {line} (for a stop, write '{cells[0]})"
        for line, cells in every
        if any(re.match(NUMBER, cell) for cell in cells) and re.match(TOTALS, cells[0], re.I)
    ]
    if separator == " ":  # as numpy saves them; names with spaces in them would shift the columns
        for line, cells in rows[1:]:
            if not all(re.match(NUMBER, cell) for cell in cells if cell):
                raise ValueError(f"line {line}: with names, put commas between the columns")
    for header in [*rows, *_header_in_a_comment(every, rows)]:
        if columns := columns_under(header):
            line, cells = header
            below = [row for row in rows if row[0] > line]  # whatever stands above it is a title
            for number, more in below:
                if any(more[len(cells) :]):  # perhaps decimal commas between commas
                    raise ValueError(f"line {number}: there are more cells than the header has")
                if separator == " " and len([*filter(None, more)]) != len([*filter(None, cells)]):
                    raise ValueError(f"line {number}: there are fewer cells than the header has")
            stops = [_stop_in(row, columns, decimal_mark) for row in below]
            return Listing(stops, unused_numbers(header, columns, below) + totals)
    if separator == " " and rows and not all(re.match(NUMBER, c) for c in rows[0][1] if c):
        raise ValueError(f"line {rows[0][0]}: with names, put commas between the columns")
    stops = [_stop_in(row, columns_with_no_header(row), decimal_mark) for row in rows]
    if len(stops) > 1 and _counts_up([stop.pose for _, stop in stops]):
        raise ValueError("the first column may be x or a row number; add a header such as id,x,y")
    return Listing(stops, totals)


def with_apostrophe(name: str) -> str:
    """As it is written in a CSV."""
    return f"'{name}" if re.match(NEEDS_APOSTROPHE, name, re.IGNORECASE) else name


def _stop_in(row: Row, columns: Columns, decimal_mark: str) -> tuple[int, Stop]:
    line, stop = stop_in(row, columns, decimal_mark)
    is_marked = with_apostrophe(stop.name[1:]) == stop.name
    return line, stop._replace(name=stop.name[is_marked:])


def _separator(text: str) -> str:
    """The first that most lines with a number in them have."""
    lines = re.sub(QUOTED, lambda cell: "0" * bool(re.search(r"\d", cell[0])), text).splitlines()
    bare = [line for line in lines if re.search(r"\d", line) and not line.startswith("# ")]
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
    begins_well = bool(cells) and words_of(cells[0])[0] in (*UNITS, *YAW_WORDS, *NAME_WORDS)
    return [Row(line, cells)] if is_plain and begins_well and len(cells) == len(rows[0][1]) else []


def _is_remark(cells: list[str]) -> bool:
    """A comment, Excel's `sep=` line, or totals."""
    return _is_comment(cells) or bool(re.match(REMARK, cells[0], re.IGNORECASE))


def _counts_up(poses: list[tuple[float, ...]]) -> bool:
    """Whether the first of three columns does."""
    is_full = poses[0][0] in (0, 1) and all(len(pose) == 3 for pose in poses)
    return is_full and all(b[0] == a[0] + 1 for a, b in pairwise(poses))
