"""Images and animations: what one is, and the ways between its files, which are in `files/`."""
