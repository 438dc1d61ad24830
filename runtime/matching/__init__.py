"""Matching descriptors."""
