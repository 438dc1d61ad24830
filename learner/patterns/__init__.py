"""Learns the tests of the ORB descriptor."""
