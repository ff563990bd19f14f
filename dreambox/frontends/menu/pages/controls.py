"""The controls as they are bound, and binding them anew."""

from functools import partial

from dreambox.frontends.display.key_hints import control_name, source_names
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context
from dreambox.input import PORTS
from dreambox.input.bindings import Bindings
from dreambox.input.controls import ControllerEvent, KeyEvent
from dreambox.input.keys import KEY_CODES
from dreambox.settings.schema import CONTROLLERS, KEYBOARDS

_HOTKEYS = PORTS  # the sheet after the players'
_SHEETS = (*(f"Player {port + 1}" for port in range(PORTS)), "Hotkeys")


def page(context: Context, sheet: int) -> Page:
    def turn(step: int) -> None:
        context.navigation.replace(partial(page, context, (sheet + step) % len(_SHEETS)))

    layout = context.desktop.controls.layout
    keys, buttons = (
        (layout.hotkeys, layout.chords)
        if sheet == _HOTKEYS
        else (layout.keyboards[sheet], layout.controllers[sheet])
    )
    items = [
        Item("Controls of", value=_SHEETS[sheet], adjust=turn, note="Each row has its key, and its button.")
    ]
    for control in keys if sheet == _HOTKEYS else buttons:
        on_pad = source_names(buttons.get(control, ()), " + " if sheet == _HOTKEYS else " or ")
        value = "  /  ".join(filter(None, [source_names(keys.get(control, ())) or "-", on_pad]))
        name = control_name(control)
        prompt = f"Press a key for {name}" if sheet == _HOTKEYS else f"Press a key or a button for {name}"
        listen = partial(context.navigation.listen, prompt, partial(_bind, context, sheet, control))
        clear = None if control == "menu" else ("Clear", partial(_clear, context, sheet, control))
        items.append(Item(name, listen, value, other=clear))
    items.append(Item("Back to the defaults", context.leading_to(_confirm_defaults, sheet)))
    return Page("Controls", items)


def _bind(context: Context, sheet: int, control: str, event: KeyEvent | ControllerEvent) -> None:
    """Whatever had that key or button loses it."""
    desktop, layout = context.desktop, context.desktop.controls.layout
    if isinstance(event, ControllerEvent):
        if sheet != _HOTKEYS:
            changes = _taking(event.source, layout.controllers[sheet]) | {control: (event.source,)}
            desktop.change_settings(CONTROLLERS[sheet], changes)
    elif event.name in KEY_CODES and event.name not in layout.hotkeys["menu"]:
        for section, bindings in zip(
            ("hotkeys", *KEYBOARDS), (layout.hotkeys, *layout.keyboards), strict=True
        ):
            if changes := _taking(event.name, bindings):
                desktop.change_settings(section, changes)
        desktop.change_settings(
            "hotkeys" if sheet == _HOTKEYS else KEYBOARDS[sheet], {control: (event.name,)}
        )
        if control == "menu":  # or the old key would now quit
            desktop.change_settings(
                "hotkeys", {"quit": tuple(set(layout.hotkeys["quit"]) - {*layout.hotkeys["menu"]})}
            )


def _taking(source: str, bindings: Bindings) -> dict[str, tuple[str, ...]]:
    return {
        control: tuple(other for other in sources if other != source)
        for control, sources in bindings.items()
        if source in sources
    }


def _clear(context: Context, sheet: int, control: str) -> None:
    for section in ("hotkeys",) if sheet == _HOTKEYS else (KEYBOARDS[sheet], CONTROLLERS[sheet]):
        context.desktop.change_settings(section, {control: ()})


def _confirm_defaults(context: Context, sheet: int) -> Page:
    def restore() -> None:
        sections = ["hotkeys", "chords"] if sheet == _HOTKEYS else [KEYBOARDS[sheet], CONTROLLERS[sheet]]
        for section in sections + ["keyboard", "controller"] * (sheet == 0):
            context.desktop.settings.restore(section)
            context.desktop.change_settings(section, {})
        context.navigation.back()

    text = f"{_SHEETS[sheet]}: every key and button goes back to its default."
    return context.question("Back to the defaults?", text, Item("Yes", restore))
