"""The saves on the memory cards."""

import time
from functools import lru_cache

import numpy as np

from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context
from dreambox.frontends.recording.pictures import Picture
from dreambox.storage import CARD_FILES, FileError, Icon
from dreambox.storage.card import Card
from dreambox.storage.card_image import Save


def page(context: Context) -> Page:
    items = []
    for letter, file in zip("AB", CARD_FILES.values(), strict=True):
        path = context.desktop.data_dir / file
        card = Card(path)
        try:
            image = card.read()
        except FileError as error:
            items.append(Item(f"Card {letter}", value="Unreadable", note=str(error)))
            continue
        items.append(Item(f"Card {letter}", value=f"{image.free_bytes // 1024:,} KiB free", note=str(path)))
        for save in image:
            saved = time.strftime("%Y-%m-%d", time.localtime(min(save.modified, 1 << 34)))
            delete = "Delete", context.leading_to(_confirm_deleting, card, save)
            value = f"{saved}    {len(save.data) / 1024:g} KiB"
            items.append(Item(save.name, value=value, picture=_picture_of(save.icon), other=delete))
    return Page("Memory cards", items)


def _confirm_deleting(context: Context, card: Card, save: Save) -> Page:
    def delete() -> None:
        with card.editing() as image:
            if save.name in image:
                image.delete(save.name)
        context.navigation.back()

    return context.question(
        "Delete this save?", f"{save.name}\n\nThis cannot be undone.", Item("Delete it", delete)
    )


@lru_cache(maxsize=256)
def _picture_of(icon: Icon) -> Picture:
    from PIL import Image

    palette = np.asarray(Image.frombytes("RGB", (16, 1), icon.palette, "raw", "BGR;16"))[0]
    return np.asarray(palette[np.asarray(Image.frombytes("P", (16, 16), icon.pixels, "raw", "P;4"))])
