"""Measuring the planner, and its peers."""
