"""The shipped trees, the C that `make` emits from them, and that C compiled."""
