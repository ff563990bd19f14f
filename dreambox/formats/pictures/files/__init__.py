"""A reader and a writer for each kind of image file, and their compressions."""
