"""Exports a tree, and any targets, as a folder of C for other projects."""
