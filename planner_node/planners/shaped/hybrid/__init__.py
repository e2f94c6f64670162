"""The full search in x, y and heading: hybrid A* from both ends."""
