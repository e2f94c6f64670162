"""Searches over a cost grid: one algorithm a file, and the state and queue that they share."""
