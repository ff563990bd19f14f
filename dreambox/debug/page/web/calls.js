// The list of calls on the left, its filter, and the slider that runs through it.

const fileAndLine = ([name, file, line]) => (file ? `${file}:${line}` : name);
const placeText = (place) => (place[1] ? `${fileAndLine(place)} in ${place[0]}` : place[0]);
const sizeOf = (draw) => counted(draw.primitives, draw.kind);
const wordsOf = (call) => [
  call.text,
  ...(call.draw ? [nameOf(call), sizeOf(call.draw)] : []),
  ...call.stack.map(placeText),
];

/** A number is matched whole: "texture 1" finds neither "texture 10" nor "texture 1,024". */
function patternOf(filter) {
  const words = filter.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const before = /^\d/.test(words) ? "(?<!\\d[,.]?)" : "";
  const after = /\d$/.test(words) ? "(?![,.]?\\d)" : "";
  return new RegExp(before + words + after, "i");
}

let lastListed = {};

function listedCalls() {
  const { filter, onlyDraws } = choices;
  if (lastListed.calls !== calls || lastListed.filter !== filter || lastListed.onlyDraws !== onlyDraws) {
    const pattern = patternOf(filter);
    const matches = (call) => wordsOf(call).some((text) => pattern.test(text));
    lastListed = { calls, filter, onlyDraws, listed: (onlyDraws ? draws : calls).filter(matches) };
  }
  return lastListed.listed;
}

function callCells(call) {
  const { draw, stack } = call;
  const about = draw && [
    element("b", {}, nameOf(call)),
    stack[0] && ` ${fileAndLine(stack[0])}`,
    dim(` ${sizeOf(draw)}`),
  ];
  return [dim(isCall(call) ? String(call.index) : ""), element("span", {}, about || call.text)];
}

function showCalls() {
  const listed = listedCalls();
  const { filter, onlyDraws } = choices;
  if (byId("filter").value !== filter) byId("filter").value = filter;
  byId("only-draws").checked = onlyDraws;
  byId("slider").max = Math.max(listed.length - 1, 0);
  byId("slider").value = listed.findLastIndex((call) => call.index <= choices.call);
  const list = longList({ key: "calls", items: listed, chosen: chosenCall(), cellsOf: callCells, onChoice: stepTo });
  list.onkeydown = null; // the page's own keys also go on from a call that is filtered out
  const nothing = filter.trim() ? `No ${onlyDraws ? "draw" : "call"} matches "${filter}".` : "The frame has no draws.";
  refill(byId("calls"), listed.length ? list : paragraph(warning(nothing)));
}

/** The cart's code that made a call, from the innermost function out. */
function stackOf({ stack: [innermost, ...callers] }) {
  if (!innermost) return undefined;
  const [, , , code] = innermost;
  const caller = (place) => element("span", { title: placeText(place) }, fileAndLine(place));
  const rows = [["made by", [placeText(innermost), element("div", { className: "dim" }, code)]]];
  if (callers.length) rows.push(["from", joined(callers.map(caller), ", ")]);
  return table(rows, "stack");
}
