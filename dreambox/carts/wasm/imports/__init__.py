"""The console's imports, a class for each device."""
