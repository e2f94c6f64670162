"""The newest map, mask and parameters, and the unchanging view of them that a request reads."""
