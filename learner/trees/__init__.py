"""Learns exact FAST trees from the ring patterns of real frames."""
