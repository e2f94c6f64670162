"""Pictures of maps, paths, failures and timings."""
