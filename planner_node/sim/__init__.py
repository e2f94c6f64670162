"""A small simulated world for the demo."""
