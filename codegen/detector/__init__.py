"""A tree to the C of its detector, and that C to a library."""
