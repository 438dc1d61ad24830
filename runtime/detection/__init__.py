"""Corner detection."""
