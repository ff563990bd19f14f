"""Carts: what they are made of, who may run them, and the two runners."""
