"""All that learns offline."""
