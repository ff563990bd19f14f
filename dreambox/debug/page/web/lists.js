// A list to choose from, by mouse or by keys. It makes only the rows in sight, so its length costs nothing.

const LIST_STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

/** `items` are what `cellsOf` and `onChoice` are given. Rows outside `choosable` are only there to be read. */
function longList({ key, items, chosen, cellsOf, onChoice, choosable = items, rowHeight = 20 }) {
  const sheet = element("div");
  const list = element("div", { key, className: "list", tabIndex: 0, role: "listbox", ariaLabel: key }, sheet);
  const rowOf = (item, index) => {
    const row = element("div", { className: "row", role: "option", ariaSelected: item === chosen }, cellsOf(item));
    row.title = [...row.children].map((cell) => cell.textContent).join("  ");
    row.style.cssText = `top: ${index * rowHeight}px; height: ${rowHeight}px`;
    if (item === chosen) list.setAttribute("aria-activedescendant", (row.id = `chosen-${key}`));
    if (choosable === items || choosable.includes(item)) row.onclick = () => onChoice(item);
    return row;
  };
  let filled;
  const fill = () => {
    const first = Math.floor(list.scrollTop / rowHeight);
    const end = first + Math.ceil(list.clientHeight / rowHeight) + 1;
    if (filled === `${first} ${end}`) return;
    filled = `${first} ${end}`;
    sheet.replaceChildren(...items.slice(first, end).map((item, index) => rowOf(item, first + index)));
  };
  list.reveal = () => {
    const top = items.indexOf(chosen) * rowHeight;
    const nearest = clamp(list.scrollTop, top + rowHeight - list.clientHeight, top);
    const isJump = Math.abs(nearest - list.scrollTop) > list.clientHeight / 2;
    if (top >= 0) list.scrollTop = isJump ? top - (list.clientHeight - rowHeight) / 2 : nearest;
    fill();
  };
  list.onkeydown = (event) => {
    if (!(event.key in LIST_STEPS) || hasModifier(event) || event.shiftKey || !choosable.length) return;
    event.preventDefault();
    event.stopPropagation();
    onChoice(choosable[clamp(choosable.indexOf(chosen) + LIST_STEPS[event.key], 0, choosable.length - 1)]);
  };
  sheet.style.height = `${items.length * rowHeight}px`;
  list.onscroll = fill;
  new ResizeObserver(list.reveal).observe(list);
  return list;
}

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;
