"""The window's menu.

pages/ says what each screen holds, as plain data. `navigation` moves through them, `layout` places their
items, and drawing/ paints them with the sdk, on a console of the menu's own.
"""
