"""Paints the menu with the sdk."""
