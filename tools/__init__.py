"""Programs for developers, run from the top of the repository. They are not installed."""
