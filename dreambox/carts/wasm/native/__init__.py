"""Fast paths for the frequent imports, which wasmtime calls without entering Python."""
