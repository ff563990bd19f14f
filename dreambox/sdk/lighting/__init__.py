"""Light, fog and shadows."""
