"""`python -m dreambox`."""

from dreambox.cli import main

main()
