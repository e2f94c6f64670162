"""What the grid searches share: their main loops, queues, heuristics and cell state."""
