"""For one robot in one view: whether a motion is allowed, what it costs, and the way out."""
