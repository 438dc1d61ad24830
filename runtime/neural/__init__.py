"""SuperPoint, on PyTorch. Importing this package, or `superpoint`, does not load it."""
