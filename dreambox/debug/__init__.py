"""The frame inspector. It draws nothing itself: it replays a capture through a VDP, with changed state.

vdp.capture -> player -> draw -> probe -> fates, history -> page
"""
