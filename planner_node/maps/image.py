"""A map's image as 8-bit grey."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planner_node.errors import MapError
from planner_node.maps.occupancy import check_size


def read_image(file: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """The grey levels, top row first, and which pixels are not opaque (None without alpha)."""
    try:
        with _open(file) as image:
            check_size(*image.size)
            return _grey_and_transparent(image)
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three for damage
        raise MapError(f"image {file} cannot be used ({error}); save or copy it again") from error


def _open(file: Path) -> Image.Image:
    # Pillow's own size guard is lower than real maps; the caller applies ours.
    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        return Image.open(file)
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit


def _grey_and_transparent(image: Image.Image) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip rather than scale
        deep = np.asarray(image)
        key = image.info.get("transparency")
        return (deep >> 8).astype(np.uint8), None if key is None else deep == key
    if "A" in image.getbands() or "transparency" in image.info:
        image = image.convert("RGBA")
        return np.asarray(image.convert("L")), np.asarray(image.getchannel("A")) < 255
    return np.asarray(image.convert("L")), None
