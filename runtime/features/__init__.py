"""Oriented features and their binary descriptors."""
