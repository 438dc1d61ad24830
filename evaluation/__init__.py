"""Measures detectors and descriptors, which it takes as callables."""
