"""The planner for a round robot: its ends, the grid search, and the Theta* pass."""
