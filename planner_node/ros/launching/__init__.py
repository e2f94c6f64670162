"""Helpers for the launch files."""
