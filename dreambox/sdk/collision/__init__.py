"""Collision against triangles. docs/collision.md is the manual, and `kernels/` does the arithmetic."""

from dreambox.sdk.collision.camera import FollowCamera
from dreambox.sdk.collision.character import Character
from dreambox.sdk.collision.solid import Hit, Piece, Solid

__all__ = ["Character", "FollowCamera", "Hit", "Piece", "Solid"]
