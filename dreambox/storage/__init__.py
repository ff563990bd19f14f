"""The cart's own files and the two memory cards. docs/storage.md is the manual."""

from dreambox.storage.archive import ZipVolume
from dreambox.storage.card import CARD_FILES, Card, default_card_folder
from dreambox.storage.card_image import SECTOR, Icon, Save
from dreambox.storage.disc import DiscVolume
from dreambox.storage.errors import Errno, FileError
from dreambox.storage.file import File
from dreambox.storage.files import Files, open_volume
from dreambox.storage.folder import FolderVolume
from dreambox.storage.volume import Entry, Volume

__all__ = [
    "CARD_FILES",
    "SECTOR",
    "Card",
    "DiscVolume",
    "Entry",
    "Errno",
    "File",
    "FileError",
    "Files",
    "FolderVolume",
    "Icon",
    "Save",
    "Volume",
    "ZipVolume",
    "default_card_folder",
    "open_volume",
]
