"""Geometry from matched points: homographies and poses."""
