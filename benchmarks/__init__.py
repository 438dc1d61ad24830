"""Measurements beside the peers. Each `bench_*` module defines `run(data)`."""
