"""Indie Quilt, a launcher that chains short games: its arguments, its packets, and both of its sides."""
