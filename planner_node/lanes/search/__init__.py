"""Searches over a graph: one algorithm a file."""
