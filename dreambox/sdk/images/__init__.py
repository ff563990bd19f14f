"""Images, animations and fonts, and the textures that hold them."""
