"""Makes all the art and sound of Ember Keep, the bundled `dungeon`: python -m tools.dungeon"""
