"""The decision tree: its model, its proof of exactness and its file."""
