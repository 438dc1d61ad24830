"""Slow references and inputs that several tests share."""
