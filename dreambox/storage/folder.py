"""A cart that is still a folder on the host."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from dreambox.plumbing.atomic import open_shared
from dreambox.storage.file import File
from dreambox.storage.volume import Entry, Node, Volume, is_clutter


class FolderVolume(Volume):
    """Each folder is listed once, so a file added later is seen only by a new volume."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), path.resolve())

    def _scan(self, folder: Node) -> Iterator[Node]:
        for path in folder.source.iterdir():
            if is_clutter(path.name) or "\\" in path.name:
                continue
            # Unlike `is_symlink`, this notices Windows's junctions too.
            target = Path(os.path.realpath(path))
            if target != path:
                inside = target.is_relative_to(self._root.source)
                yield Node(Entry(path.name), link=os.path.relpath(target, folder.source) if inside else "/")
                continue
            status = path.lstat()
            time = max(0, int(status.st_mtime))
            if stat.S_ISDIR(status.st_mode):
                yield Node(Entry(path.name, 0, True, time, time), path)
            elif stat.S_ISREG(status.st_mode):
                yield Node(Entry(path.name, status.st_size, False, time, time), path)

    def _open(self, node: Node, path: str) -> File:
        stream = open_shared(node.source)
        return File(path, stream, os.fstat(stream.fileno()).st_size)
