"""The first screen, over a game or with none."""

from dreambox.frontends.display.play import Play
from dreambox.frontends.library.state_slots import LAST_QUIT
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context, cards, carts, controls, settings, states
from dreambox.plumbing import exported


def page(context: Context) -> Page:
    desktop, to = context.desktop, context.leading_to
    play = desktop.play
    if not play:
        return carts.library(context, _tools(context))
    items = [Item("Resume", context.dismiss)]
    if keys := play.states:
        if keys.slots.path(LAST_QUIT).exists() and not keys.has_loaded:
            items.append(
                Item("Continue", context.then_resume(keys.load, LAST_QUIT), note="From where you last quit.")
            )
        items += [
            Item("Save state", to(states.saving, keys)),
            Item("Load state", to(states.loading, keys)),
            Item("Reset", context.then_resume(keys.reset), note="Load state can undo this."),
        ]
    if not (desktop.options.launch or exported.game()):
        items.append(Item("Games", to(carts.games), note="Recent and bundled games, or any other cart."))
    *tools, quit = _tools(context)
    items += [*tools, Item("Log", to(_log, play)), quit]
    frames = play.session.console.frame if play.session.console else 0
    text = "The cart has stopped." if play.session.error else f"Played for {states.duration(frames)}"
    return Page(play.title, items, "home", text, desktop.viewer.picture)


def _tools(context: Context) -> list[Item]:
    to, play = context.leading_to, context.desktop.play
    is_kept = play and play.states and play.was_played and not (play.session.error or play.game.options.watch)
    return [
        Item("Settings", to(settings.page)),
        Item("Controls", to(controls.page, 0)),
        Item("Memory cards", to(cards.page)),
        Item(
            "Quit",
            context.desktop.loop.leave,
            note="You can continue from here next time." if is_kept else "",
        ),
    ]


def _log(context: Context, play: Play) -> Page:
    console, width = play.session.console, 88
    lines = console.log_lines if console else []
    rows = [Item(line[start : start + width]) for line in lines for start in range(0, len(line) or 1, width)]
    return Page("Log", rows, "text", "" if rows else "The game has logged nothing.", first_focus=len(rows))
