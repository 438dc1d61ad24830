"""Runs one job over many files, on all cores or on a cluster, with results in input order."""
