"""Reading lists of stops."""
