// What is chosen, and the controls that change it.

const choices = {
  call: calls.at(-1), view: "Colour", panel: "Draw", pixel: null, reason: null, primitive: null, vertex: 0,
};
let listed = calls;
let callList;
let describePixel;

const isCall = (call) => call.index > 0 && call !== calls.at(-1); // and not the frame's start or end

function choose(changes) {
  if (changes.call) Object.assign(choices, { reason: null, primitive: null, vertex: 0 });
  Object.assign(choices, changes);
  callList.mark(choices.call);
  byId("slider").value = listed.findLastIndex((call) => call.index <= choices.call.index);
  tabs(byId("views"), Object.keys(VIEWS), choices.view, (view) => choose({ view }));
  tabs(byId("panels"), Object.keys(PANELS), choices.panel, (panel) => choose({ panel }));
  showTarget();
  byId("panel").replaceChildren(...PANELS[choices.panel](choices));
}

function showTarget() {
  const { call } = choices;
  const texture = textures[call.target];
  const [[width, height]] = texture.sizes;
  const view = VIEWS[choices.view](texture, call);
  if (call.draw && byId("highlight").checked) highlight(view, call, choices.view === "Wireframe");
  paint(byId("target"), view.pixels.map((pixel) => pixel | OPAQUE), width, height);
  const moment = `${isCall(call) ? "after" : "at"} ${call.draw || !isCall(call) ? nameOf(call) : `call ${call.index}`}`;
  const title = call.stale ? warning("The page has no picture of this moment. ") : `This is ${texture.name}, ${moment}. `;
  byId("legend").replaceChildren(title, ...view.legend.filter(Boolean).flatMap((part) => [part, " "]));
  let colors;
  describePixel = ({ x, y }) => {
    colors ??= planeOf(texture, 0, "colors", call);
    return [`${x},${y} `, colorText(bytesOf(colors[y * width + x])), ` ${view.tell?.(y * width + x) ?? ""}`];
  };
  fitTarget();
  showOverlay();
}

function fitTarget() {
  const { width, height } = byId("target");
  const stage = byId("stage");
  const fit = Math.min((stage.offsetWidth - 22) / width, (stage.offsetHeight - 22) / height);
  const zoom = Number(byId("zoom").value) || (fit > 1 ? Math.floor(fit * 2) / 2 : fit);
  byId("picture").style.cssText = `width: ${width * zoom}px; height: ${height * zoom}px`;
}

function showOverlay() {
  const { call, pixel, primitive } = choices;
  const { width, height } = byId("target");
  const cross = ({ x, y }) => `M${x} ${y}h1v1h-1z m0.5 -3v-8 m0 15v8 m-3.5 -11.5h-8 m15 0h8`;
  byId("overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  byId("outline").setAttribute("points", primitive === null ? "" : outlineOf(call.draw, primitive));
  byId("crosshair").setAttribute("d", pixel?.texture.index === call.target ? cross(pixel) : "");
}

/** The picture is painted from a whole pixel, wherever its box starts. */
function pixelUnder({ clientX, clientY }) {
  const canvas = byId("target");
  const box = canvas.getBoundingClientRect();
  const along = (position, start, length, size) =>
    Math.max(0, Math.min(Math.floor(((position + 0.5 - Math.round(start)) * size) / length), size - 1));
  return {
    x: along(clientX, box.left, box.width, canvas.width),
    y: along(clientY, box.top, box.height, canvas.height),
    texture: textures[choices.call.target],
  };
}

function rowText({ draw, text }) {
  return draw ? `draw ${draw.number}: ${counted(draw.primitives, draw.kind)}, ${counted(draw.cycles, "cycle")}` : text;
}

function listCalls() {
  const wanted = byId("filter").value.toLowerCase();
  const matches = (call) => `${rowText(call)} ${call.text}`.toLowerCase().includes(wanted);
  listed = (byId("only-draws").checked ? draws : calls).filter(matches);
  callList = longList(
    listed,
    (call) => [dim(isCall(call) ? String(call.index) : ""), element(call.draw ? "b" : "span", {}, rowText(call))],
    (call) => choose({ call }),
  );
  byId("calls").replaceChildren(callList);
  byId("slider").max = Math.max(listed.length - 1, 0);
  choose({});
}

function showSummary() {
  const total = (chosen, field) => chosen.reduce((sum, call) => sum + call.draw[field], 0);
  const cycles = total(draws, "cycles");
  const triangles = total(draws.filter((call) => call.draw.kind === "triangle"), "primitives");
  const cost = `${counted(cycles, "cycle")}, ${share(cycles)}`;
  const missing = draws.filter((call) => !call.draw.detail).length;
  const parts = [
    counted(calls.length - 2, "call"),
    counted(draws.length, "draw"),
    counted(triangles, "triangle"),
    cycles > report.budget ? warning(cost) : cost,
    missing && warning(`no picture for ${counted(missing, "draw")}`),
    frame.crash && warning("the cart crashed in this frame"),
  ];
  byId("summary").replaceChildren(...parts.filter(Boolean).flatMap((part) => [" \u00b7 ", part]).slice(1));
}

function onKey(event) {
  if (event.target.matches("input:not([type=checkbox]), select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const { index } = choices.call;
  const before = (some) => some.findLast((call) => call.index < index);
  const after = (some) => some.find((call) => call.index > index);
  const call = {
    ArrowUp: before(listed), ArrowDown: after(listed), ArrowLeft: before(draws), ArrowRight: after(draws),
    Home: listed[0], End: listed.at(-1),
  }[event.key];
  if (call) {
    event.preventDefault();
    choose({ call });
  }
}

byId("filter").oninput = byId("only-draws").onchange = listCalls;
byId("highlight").onchange = showTarget;
byId("zoom").onchange = window.onresize = fitTarget;
byId("slider").oninput = ({ target }) => choose({ call: listed[target.value] ?? choices.call });
byId("picture").onmousemove = (event) => byId("readout").replaceChildren(...describePixel(pixelUnder(event)));
byId("picture").onclick = (event) => choose({ pixel: pixelUnder(event), panel: "Pixel" });
byId("readout").append(dim("\u2191 \u2193 step through the calls, \u2190 \u2192 through the draws. Click a pixel for its history."));
document.onkeydown = onKey;

const [firstPixel] = Object.keys(report.histories);
if (firstPixel) {
  const [x, y] = firstPixel.split(",").map(Number);
  Object.assign(choices, { pixel: { x, y, texture: textures[SCREEN] }, panel: "Pixel" });
}
if (frame.crash) choices.panel = "Log";
showSummary();
listCalls();
document.body.dataset.ready = "yes";
