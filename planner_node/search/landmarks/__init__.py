"""Distance tables that give the searches a heuristic which knows about walls."""
