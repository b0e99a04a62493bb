"""The papers' protocols, shared by the notebooks, the tests and the benchmarks."""
