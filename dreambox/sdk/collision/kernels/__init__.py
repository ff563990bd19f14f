"""Collision's kernels, each built on those before: vectors, triangles, trees, queries, walking, entries.

Triangles are kept as float32, and all arithmetic is scalar float64 with only +, -, *, / and square roots, so
results are the same on every machine. A query visits a few dozen boxes, and costs less than Python's call.
"""
