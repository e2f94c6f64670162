"""Hierarchical A*, and the clusters that it works out ahead."""
