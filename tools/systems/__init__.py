"""Runs the checkout as other systems would, from x86-64 Debian. docs/systems.md is the manual."""
