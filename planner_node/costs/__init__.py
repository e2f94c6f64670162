"""From occupancy to what a search needs: blocked cells, soft cost and connected regions."""
