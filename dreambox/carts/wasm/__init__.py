"""Runs WebAssembly programs. `imports.py` says how the console's calls are declared."""
