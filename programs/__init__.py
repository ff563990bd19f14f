"""Example VU programs and the bundled carts. Installed as `dreambox.programs`."""
