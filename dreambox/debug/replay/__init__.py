"""A capture on a second VDP, where its draws can be repeated with changed state.

replayer -> draw -> probe -> fates
"""
