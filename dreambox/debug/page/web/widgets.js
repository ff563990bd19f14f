// Small parts of the page. Everything that a cart can influence enters it as a text node.

const byId = (id) => document.getElementById(id);

/** A `key` names a control from one rendering to the next: see `refill`. */
function element(tag, { key, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (key) made.dataset.key = key;
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const heading = (...children) => element("h2", {}, children);
const paragraph = (...children) => element("p", {}, children);
const dim = (...children) => element("span", { className: "dim" }, children);
const warning = (...children) => element("span", { className: "warning" }, children);
const link = (text, onclick, key = text) => element("button", { className: "link", onclick, key }, text);
const button = (text, onclick) => element("button", { onclick, key: text }, text);
const table = (rows, className = "") =>
  element(
    "table",
    { className },
    rows.map((row) =>
      element(
        "tr",
        {},
        row.map((cell) => element("td", {}, cell)),
      ),
    ),
  );
const joined = (parts, separator) =>
  parts
    .filter(Boolean)
    .flatMap((part) => [separator, part])
    .slice(1);

/** A part of a panel that scrolls by itself, so that no part can push another out of sight. */
const section = (key, ...children) => element("section", { key }, children);

const whole = (count) => count.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const bytesOf = (word) => [0, 8, 16, 24].map((shift) => (word >>> shift) & 255);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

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

/** Each new pixel is the mean of those that it stands for. A browser would skip some, and lose thin lines. */
function shrunk(words, width, height, newWidth, newHeight) {
  const bytes = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  const [sums, counts] = [new Uint32Array(4 * newWidth * newHeight), new Uint32Array(newWidth * newHeight)];
  for (let y = 0, from = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * newHeight) / height) * newWidth;
    for (let x = 0; x < width; x++) {
      const to = row + Math.floor(((x + 0.5) * newWidth) / width);
      counts[to]++;
      for (let channel = 0; channel < 4; channel++) sums[4 * to + channel] += bytes[from++];
    }
  }
  return new Uint32Array(new Uint8Array(sums.map((sum, i) => sum / counts[i >> 2])).buffer);
}

function tabs(names, chosen, onChoice, disabled = false) {
  const tab = (name) =>
    element(
      "button",
      { key: `tab ${name}`, ariaPressed: name === chosen, disabled, onclick: () => onChoice(name) },
      name,
    );
  return element("div", { className: "tabs" }, names.map(tab));
}

/** Replace an element's contents, keeping the focus, the caret and what is scrolled, by their keys. */
function refill(holder, ...contents) {
  const keyed = () => [...holder.querySelectorAll("[data-key]")];
  const scrolls = new Map(keyed().map((part) => [part.dataset.key, part.scrollTop]));
  const active = document.activeElement;
  const hadFocus = holder.contains(active);
  if (hadFocus && active !== holder) holder.focusKey = active.dataset.key;
  holder.replaceChildren(...contents.flat(Infinity).filter(Boolean));
  for (const part of keyed()) {
    part.scrollTop = scrolls.get(part.dataset.key) ?? 0;
    part.reveal?.();
  }
  if (!hadFocus) return;
  const heir = keyed().find((part) => part.dataset.key === holder.focusKey) ?? holder;
  heir.focus({ preventScroll: true });
  if ([heir, active].every((field) => typeof field.selectionStart === "number")) {
    heir.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}
