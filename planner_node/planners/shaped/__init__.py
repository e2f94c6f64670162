"""The planner for robots whose heading matters: those with a footprint, and cars."""
