"""Stopping work that is no longer wanted, and sharing work between threads."""
