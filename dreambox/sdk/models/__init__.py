"""Models: meshes that hang from named nodes, and the poses that move those nodes."""
