"""Instruction sets as data, and the vector operations that kernels are written in."""
