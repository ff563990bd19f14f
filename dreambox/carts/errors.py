"""What can go wrong with a cart."""

from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import printable


class CartError(DreamboxError):
    """A cart cannot be opened or started."""


class UntrustedCart(CartError):
    """A packed Python cart from elsewhere was not run."""


class CartCrash(DreamboxError):
    """A running cart failed. `cause` says how, and `trace` says where, in the cart's own code."""

    def __init__(self, cause: str, trace: str = "") -> None:
        self.cause, self.trace = printable(cause), printable(trace).rstrip()
        super().__init__(f"the cart crashed: {self.cause}\n{self.trace}".rstrip())
