"""The official releases of the benchmarks, each recognised by its files' names."""
