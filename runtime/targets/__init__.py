"""Locating flat targets: their files, the locator and the tracker."""
