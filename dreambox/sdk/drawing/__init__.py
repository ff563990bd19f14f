"""How a `Scene` draws: one native call for each mesh, however many copies of it there are.

scene -> parts -> sender -> draws (skinning, reshaping, lamps) -> batches -> the VDP's front end
"""
