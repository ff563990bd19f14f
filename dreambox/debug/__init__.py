"""The frame inspector and the profiler. They draw nothing themselves: they replay a capture through a VDP.

recording -> frame -> replay/ -> history, vu_debugger -> page/
"""
