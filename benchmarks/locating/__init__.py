"""The parts of bench_locating."""
