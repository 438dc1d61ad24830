"""Trains SuperPoint in its three stages, and distils any detector into a tree."""
