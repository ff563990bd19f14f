"""Builds small ISO 9660 images: `build_iso({"main.wasm": module, "content/a.txt": b"a"})`."""

import struct

BLOCK = 2048
DATE = bytes([99, 9, 9, 12, 0, 0, 4])  # 1999-09-09 12:00, an hour east of Greenwich
ROOT_BLOCK = 19


def build_iso(files, names="sdk"):
    """`names` is "joliet", "plain", or "sdk": long names only in Rock Ridge, odd records, no path table."""
    tree = {}
    for path, data in files.items():
        *folders, name = path.split("/")
        folder = tree
        for part in folders:
            folder = folder.setdefault(part, {})
        folder[name] = data

    image = bytearray(ROOT_BLOCK * BLOCK)
    root = _record(*_place(image, tree, names, None), b"\0", True)
    primary = root if names != "joliet" else _record(*_place(image, {}, "plain", None), b"\0", True)
    descriptors = [(1, b"", primary), *([(2, b"%/E", root)] if names == "joliet" else []), (255, b"", b"")]
    for block, (kind, escapes, record) in enumerate(descriptors, 16):
        descriptor = (bytes([kind]) + b"CD001\1").ljust(80, b"\0") + _both(len(image) // BLOCK)
        descriptor = (descriptor + escapes).ljust(156, b"\0") + record
        image[block * BLOCK : block * BLOCK + len(descriptor)] = descriptor
    return bytes(image)


def _place(image, item, names, parent):
    """Append a file or a folder, and give its block and size."""
    block = len(image) // BLOCK
    if not isinstance(item, dict):
        image += item + bytes(-len(item) % BLOCK)
        return block, len(item)
    nowhere = (0, 0)
    size = len(_directory(item, dict.fromkeys(item, nowhere), names, nowhere, nowhere))
    image += bytes(size)
    own = (block, size)
    places = {name: _place(image, child, names, own) for name, child in item.items()}
    image[block * BLOCK : block * BLOCK + size] = _directory(item, places, names, own, parent or own)
    return own


def _directory(folder, places, names, own, parent):
    data = _record(*own, b"\0", True, b"SP\7\1\xbe\xef\0" if names == "sdk" else b"")
    data += _record(*parent, b"\1", True)
    for name, child in folder.items():
        is_dir = isinstance(child, dict)
        version = "" if is_dir else ";1"
        stem, _, extension = name.partition(".")
        plain = {
            "sdk": (stem[:8] + ("" if is_dir else f".{extension[:3]};1")).encode(),
            "joliet": (name + version).encode("utf-16-be"),
            "plain": (name.upper() + ("" if is_dir or extension else ".") + version).encode(),
        }[names]
        long_name = b"NM" + bytes([5 + len(name.encode()), 1, 0]) + name.encode()
        record = _record(*places[name], plain, is_dir, long_name if names == "sdk" else b"")
        if len(data) % BLOCK + len(record) > BLOCK:
            data += bytes(-len(data) % BLOCK)
        data += record
    return data + bytes(-len(data) % BLOCK)


def _record(block, size, name, is_dir, system_use=b""):
    body = b"\0" + _both(block) + _both(size) + DATE + bytes([2 * is_dir, 0, 0, 1, 0, 0, 1, len(name)])
    body += name + bytes(1 - len(name) % 2) + system_use
    return bytes([1 + len(body)]) + body


def _both(number):
    return struct.pack("<I", number) + struct.pack(">I", number)
