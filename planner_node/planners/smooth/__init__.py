"""Making a route's curvature continuous, for `smoothing: curves` and `steering_distance`."""
