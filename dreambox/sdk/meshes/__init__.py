"""Meshes, the stock shapes, and their vertices."""
