"""The run loop: the main thread, the console's thread, and what paces, times and restarts them."""
