"""Runs WebAssembly programs.

runner -> imports/ -> program -> declarations -> memory, and each frequent import has a fast path in native/.
"""
