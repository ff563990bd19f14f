"""Teaches numba our vocabulary and compiles a module's entries. Only the compiling child imports it."""
