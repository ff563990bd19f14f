"""What `dreambox info` says of a cart."""

from dreambox.carts.cart import Cart, Kind
from dreambox.carts.trust import is_trusted
from dreambox.plumbing.terminal import one_line

LISTED_FILES = 200


def describe(cart: Cart) -> str:
    """It reads the cart and runs none of it."""
    if not cart.is_python:
        program = "WebAssembly, sandboxed"
    else:
        program = "Python, trusted" if is_trusted(cart) else "Python, not trusted: it runs only with --trust"
    texts = {name: value for name, value in vars(cart.manifest).items() if isinstance(value, str)}
    facts = {"kind": cart.kind.value, **texts, "program": f"{cart.main} ({program})"}
    if cart.kind is not Kind.DISC:  # which could take minutes to read
        facts["sha256"] = cart.content_hash
    listing = []
    if cart.kind is not Kind.PROGRAM:
        sizes = {path: entry.size for path, entry in cart.contents() if not entry.is_dir}
        facts["files"] = f"{len(sizes):,}, of {sum(sizes.values()):,} bytes"
        listing = [f"{size:>13,}  {path}" for path, size in sizes.items()]
        if len(listing) > LISTED_FILES:
            listing[LISTED_FILES:] = [f"{'':13}  and {len(listing) - LISTED_FILES:,} more"]
    lines = [f"{label + ':':9}{value}" for label, value in facts.items() if value]
    return "\n".join(map(one_line, lines + listing))
