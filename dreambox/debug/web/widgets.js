// Everything that a cart can influence enters the page as a text node.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const heading = (...children) => element("h2", {}, ...children);
const paragraph = (...children) => element("p", {}, ...children);
const dim = (text) => element("span", { className: "dim" }, text);
const warning = (text) => element("span", { className: "warning" }, text);
const link = (text, onclick) => element("button", { className: "link", onclick }, text);
const table = (rows, className = "") =>
  element("table", { className }, rows.map((row) => element("tr", {}, row.map((cell) => element("td", {}, cell)))));

const whole = (count) => count.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const bytesOf = (word) => [0, 8, 16, 24].map((shift) => (word >>> shift) & 255);

/** The fewest digits that give this float32 back. */
function number(value) {
  for (let digits = 1; digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return "NaN";
}

function swatch([red, green, blue]) {
  const made = element("span", { className: "swatch" });
  made.style.background = `rgb(${red} ${green} ${blue})`;
  return made;
}

const colorText = (color) => element("span", { className: "color" }, swatch(color), `(${color.join(", ")})`);

function paint(canvas, words, width, height) {
  Object.assign(canvas, { width, height });
  const bytes = new Uint8ClampedArray(words.buffer, words.byteOffset, words.byteLength);
  canvas.getContext("2d").putImageData(new ImageData(bytes, width, height), 0, 0);
  return canvas;
}

function tabs(holder, names, chosen, choose) {
  const tab = (name) =>
    element("button", { className: name === chosen ? "chosen" : "", onclick: () => choose(name) }, name);
  holder.replaceChildren(...names.map(tab));
}

/** A list that makes only the rows in sight, so that its length costs nothing. */
function longList(items, cellsOf, onChoice, rowHeight = 20) {
  const sheet = element("div");
  const list = element("div", { className: "list" }, sheet);
  let chosen;
  const fill = () => {
    const first = Math.floor(list.scrollTop / rowHeight);
    const shown = items.slice(first, first + Math.ceil(list.clientHeight / rowHeight) + 1);
    sheet.replaceChildren(
      ...shown.map((item, index) => {
        const row = element("div", { className: item === chosen ? "row chosen" : "row" }, cellsOf(item));
        row.title = row.lastChild.textContent;
        row.style.cssText = `top: ${(first + index) * rowHeight}px; height: ${rowHeight}px`;
        row.onclick = () => {
          list.mark(item);
          onChoice(item);
        };
        return row;
      }),
    );
  };
  const reveal = () => {
    const top = items.indexOf(chosen) * rowHeight;
    if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
    fill();
  };
  list.mark = (item) => {
    chosen = item;
    reveal();
  };
  sheet.style.height = `${items.length * rowHeight}px`;
  list.onscroll = fill;
  new ResizeObserver(reveal).observe(list);
  return list;
}

