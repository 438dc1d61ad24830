"""Learns detectors other than the segment test: from labels, or for repeatability."""
