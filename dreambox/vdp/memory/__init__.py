"""What the stages draw from and on: textures, and the surfaces of the screen and render textures."""
