"""Input scripts: a run as text. docs/replays.md has the format.

`reading` parses one, `feeding` gives it to a machine, and `writing` makes one as a machine runs. They serve
recordings, hand-written scripts, and the states of Python carts, which are replays from boot.
"""
