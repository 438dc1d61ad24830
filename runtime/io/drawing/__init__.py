"""Draws results on frames, and writes them as a picture or a video."""
