"""What a live player sees, hears and holds."""
