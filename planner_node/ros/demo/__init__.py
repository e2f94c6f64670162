"""The nodes that let a user try the planner with no robot: a map, and a simulated robot."""
