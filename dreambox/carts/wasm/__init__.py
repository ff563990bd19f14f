"""Runs WebAssembly programs.

runner -> imports/ -> program -> declarations -> memory, and each frequent import has a fast path in native/.
For saved states, `exposing` rewrites a module before it is compiled, and `variables` reads what that exports.
"""
