"""Many stops: the costs between them, and a good order to visit them in."""
