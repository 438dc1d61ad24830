"""All that runs per frame."""
