"""What any program needs of its host: safe files, folders, child processes and terminal text."""
