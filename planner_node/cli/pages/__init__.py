"""What the pages for a browser share: the picture of a map, and panning and zooming it."""
