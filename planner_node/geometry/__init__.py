"""Poses, paths and footprints, with no map in sight."""
