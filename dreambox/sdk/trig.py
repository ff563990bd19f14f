"""Moved to dreambox.plumbing.trig."""

from dreambox.plumbing.trig import sin_cos

__all__ = ["sin_cos"]
