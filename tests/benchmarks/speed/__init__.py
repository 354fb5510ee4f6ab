"""voxheat beside its peers. tests/benchmarks/speed.sh runs this package."""
