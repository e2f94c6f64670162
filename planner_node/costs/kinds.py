"""What a cell may hold, as bits. The first four are in the order in which they cover each other."""

INSCRIBED = 1  # a costmap has already inflated it
UNKNOWN = 2  # unless that is allowed; a speck too
ZONE = 4  # of the keepout mask
OBSTACLE = 8  # or a closed zone of the zone set, which may no more be crossed
UNMAPPED = 16  # UNKNOWN, and no speck
OUTSIDE = 32  # beyond the map's edge

CLOSED = INSCRIBED | UNKNOWN  # to the base point

# A costmap's flags have these too, for a cell whose centre is within the radius of something.
TOO_NEAR = 64  # of an obstacle or a zone
NEAR_UNMAPPED = UNMAPPED  # of unmapped space, or of an edge that the body may not overhang
