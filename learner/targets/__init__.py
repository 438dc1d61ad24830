"""Training targets from one reference picture."""
