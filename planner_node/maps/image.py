"""A map's image as 8-bit grey."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planner_node.errors import MapError
from planner_node.maps.occupancy import check_size

STRIP_PIXELS = 2**20  # so that converting an image takes a few megabytes, whatever its size
MEAN = (1 / 3, 1 / 3, 1 / 3, 0)  # the weights of red, green and blue, and an offset

# The luminance and, for colours, the mean of the channels; and which pixels are not opaque.
Strip = tuple[list[NDArray[np.uint8]], NDArray[np.bool_] | None]


def read_strips(file: Path) -> Iterator[Strip]:
    """Some whole rows at a time, from the top."""
    try:
        with _open(file) as image:
            check_size(*image.size)
            rows = math.ceil(STRIP_PIXELS / image.width)
            for top in range(0, image.height, rows):
                yield _strip(image.crop((0, top, image.width, min(top + rows, image.height))))
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three for damage
        raise MapError(f"image {file} cannot be used ({error}); save or copy it again") from error


def _open(file: Path) -> Image.Image:
    # Pillow's own size guard is lower than real maps; the caller applies ours.
    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        return Image.open(file)
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit


def _strip(image: Image.Image) -> Strip:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip rather than scale
        deep = np.asarray(image)
        key = image.info.get("transparency")
        return [(deep >> 8).astype(np.uint8)], None if key is None else deep == key
    is_grey, transparent = Image.getmodebase(image.mode) == "L", None
    if "A" in image.getbands() or "transparency" in image.info:
        image = image.convert("RGBA")
        transparent = np.asarray(image.getchannel("A")) < 255
    greys = [image.convert("L"), *([] if is_grey else [image.convert("RGB").convert("L", MEAN)])]
    return list(map(np.asarray, greys)), transparent
