"""What the window remembers of a player's games: their save states, and which were played last."""
