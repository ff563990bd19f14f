"""The controls as they are bound, and binding them anew."""

from functools import partial

from dreambox.frontends.display.key_hints import control_name, source_names
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context
from dreambox.input import PORTS
from dreambox.input.bindings import Bindings, Layout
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
    """Whatever had that key or button loses it.

    What gives way by itself, as a game's suggestion does, is not written down, or every game would lose it.
    """
    desktop = context.desktop
    hotkeys = desktop.controls.layout.hotkeys
    if isinstance(event, ControllerEvent) and sheet != _HOTKEYS:
        section, source = CONTROLLERS[sheet], event.source
    elif isinstance(event, KeyEvent) and event.name in KEY_CODES and event.name not in hotkeys["menu"]:
        section, source = (*KEYBOARDS, "hotkeys")[sheet], event.name
    else:
        return
    if control == "menu":  # or its old key, if `quit` shares it, would now quit
        desktop.change_settings(section, {"quit": hotkeys["quit"]})
    desktop.change_settings(section, {control: (source,)})
    for other, bindings in _rivals(desktop.controls.layout, section).items():
        losers = {
            name: tuple(each for each in sources if each != source)
            for name, sources in bindings.items()
            if source in sources and (other, name) != (section, control)
        }
        if losers:
            desktop.change_settings(other, losers)


def _rivals(layout: Layout, section: str) -> dict[str, Bindings]:
    """The sections that share a device with this one, and their bindings as they are in force."""
    if section in CONTROLLERS:
        return {section: layout.controllers[CONTROLLERS.index(section)]}
    return {"hotkeys": layout.hotkeys, **dict(zip(KEYBOARDS, layout.keyboards, strict=True))}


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

    text = f"{_SHEETS[sheet]}: every key and button goes back to its default, if that is free."
    return context.question("Back to the defaults?", text, Item("Yes", restore))
