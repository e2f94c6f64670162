"""What a site forbids beyond its walls, laid over the cells of a map."""
