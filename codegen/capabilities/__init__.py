"""One module a capability, which decides what its templates lay out.

Each defines `HEADERS`, the headers that Python binds, and `sources()`, its files by name.
"""
