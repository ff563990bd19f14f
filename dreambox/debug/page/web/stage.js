// The picture in the middle: what it shows, its zoom, and the mouse on it.

const ZOOMS = ["Fit", "1x", "2x", "4x", "8x", "32x"];
const MARGIN = 12; // the stage's padding, on both sides together
const DRAG_PIXELS = 4;
const HINT =
  "Click a pixel for its history. \u2191\u2193 step through a list, \u2190\u2192 the draws, Shift+arrows the pixels.";

let shown; // { texture, level, moment, width, height, view }
let scale = 1;
let pointer = null; // the mouse's last event, while it is over the stage
let drag = null;
let revealedPixel = null;

const isShown = (pixel) => pixel?.[0] === shown.texture.index && pixel[1] === shown.level;

function showStage() {
  const call = chosenCall();
  const moment = choices.showsEnd ? calls.at(-1) : call;
  const texture = textures[choices.texture ?? moment.target];
  const { level } = choices;
  const [width, height] = texture.sizes[level];
  const viewName = texture.isTarget ? choices.view : "Colour";
  const view = VIEWS[viewName](texture, moment, level, choices.channels);
  if (choices.highlight && patchOf(call)?.texture === texture.index) highlight(view, call, viewName === "Wireframe");
  if (!view.hasAlpha) view.pixels = view.pixels.map((pixel) => pixel | OPAQUE);
  shown = { texture, level, moment, width, height, view };
  showControls(viewName);
  refill(byId("legend"), joined([...caption(), ...view.legend], " "));
  fitStage();
  showOverlay();
}

function showControls(viewName) {
  const checkbox = (name) =>
    element("input", {
      type: "checkbox",
      id: name,
      key: name,
      checked: choices[name],
      onchange: () => choose({ [name]: !choices[name] }),
    });
  refill(
    byId("controls"),
    tabs(Object.keys(VIEWS), viewName, (view) => choose({ view }), !shown.texture.isTarget),
    tabs(Object.keys(CHANNELS), choices.channels, (channels) => choose({ channels }), viewName !== "Colour"),
    tabs(ZOOMS, choices.zoom, (zoom) => choose({ zoom })),
    element("label", {}, checkbox("highlight"), " Highlight the draw"),
    element("label", {}, checkbox("showsEnd"), " Finished frame"),
  );
}

function caption() {
  const { texture, level, moment } = shown;
  const name = texture.sizes.length > 1 ? `level ${level} of ${texture.name}` : texture.name;
  return [
    isStale(texture, level, moment)
      ? warning("The page has no picture of this moment.")
      : `This is ${name}, ${isCall(moment) ? "after" : "at"} ${nameOf(moment)}.`,
    holdsOldPicture(texture, moment) && "It started with the last frame's picture.",
    choices.texture !== null && link("Show the target", () => go({ texture: null, level: 0 })),
  ];
}

function fitStage() {
  const { width, height, view } = shown;
  const stage = byId("stage");
  const fit = Math.max(Math.min((stage.offsetWidth - MARGIN) / width, (stage.offsetHeight - MARGIN) / height), 0.01);
  const middle = pixelAt(middleOf(stage));
  const oldScale = scale;
  scale = parseInt(choices.zoom) || (fit > 1 ? Math.floor(fit * 2) / 2 : fit);
  const [boxWidth, boxHeight] = [width, height].map((side) => Math.max(Math.floor(side * scale), 1));
  byId("picture").style.cssText = `width: ${boxWidth}px; height: ${boxHeight}px`;
  if (scale * devicePixelRatio >= 1) paint(byId("target"), view.pixels, width, height);
  else {
    const size = [boxWidth, boxHeight].map((side) => Math.max(Math.floor(side * devicePixelRatio), 1));
    paint(byId("target"), shrunk(view.pixels, width, height, ...size), ...size);
  }
  const pixel = isShown(choices.pixel) && choices.pixel;
  const isNewPixel = pixel && pixel !== revealedPixel;
  revealedPixel = pixel;
  if (scale !== oldScale) centreOn(pixel || middle);
  else if (isNewPixel && !isInSight(pixel)) centreOn(pixel);
  showReadout();
}

function middleOf(part) {
  const { left, top } = part.getBoundingClientRect();
  return { clientX: left + part.clientWidth / 2, clientY: top + part.clientHeight / 2 };
}

/** How far a pixel is from the middle of the stage, on the page. */
function offsetOf([, , x, y]) {
  const [picture, middle] = [byId("picture").getBoundingClientRect(), middleOf(byId("stage"))];
  return [picture.left + (x + 0.5) * scale - middle.clientX, picture.top + (y + 0.5) * scale - middle.clientY];
}

const centreOn = (pixel) => byId("stage").scrollBy(...offsetOf(pixel));

function isInSight(pixel) {
  const [across, down] = offsetOf(pixel).map(Math.abs);
  return 2 * across < byId("stage").clientWidth && 2 * down < byId("stage").clientHeight;
}

/** The nearest one. The picture is painted from a whole pixel of the page, wherever its box starts. */
function pixelAt({ clientX, clientY }) {
  const box = byId("picture").getBoundingClientRect();
  const along = (position, start, length, size) =>
    clamp(Math.floor(((Math.floor(position) + 0.5 - Math.round(start)) * size) / (length || 1)), 0, size - 1);
  const { texture, level, width, height } = shown;
  return [
    texture.index,
    level,
    along(clientX, box.left, box.width, width),
    along(clientY, box.top, box.height, height),
  ];
}

function showOverlay() {
  const { pixel, primitive } = choices;
  const { draw, target } = chosenCall();
  const hasOutline = primitive !== null && draw?.detail && target === shown.texture.index;
  byId("overlay").setAttribute("viewBox", `0 0 ${shown.width} ${shown.height}`);
  byId("outline").setAttribute("points", hasOutline ? outlineOf(draw, primitive) : "");
  byId("crosshair").hidden = !isShown(pixel);
  if (!isShown(pixel)) return;
  const percent = (count, side) => `${(100 * count) / side}%`;
  Object.assign(byId("crosshair").style, {
    left: percent(pixel[2], shown.width),
    top: percent(pixel[3], shown.height),
    width: percent(1, shown.width),
    height: percent(1, shown.height),
  });
}

/** Of the pixel under the mouse, or else of the chosen one. */
function showReadout() {
  const pixel = pointer ? pixelAt(pointer) : choices.pixel;
  if (!isShown(pixel)) return refill(byId("readout"), dim(HINT));
  const [, , x, y] = pixel;
  const place = y * shown.width + x;
  shown.colors ??= planeOf(shown.texture, shown.level, "colors", shown.moment);
  refill(byId("readout"), `${x},${y} `, colorText(bytesOf(shown.colors[place])), ` ${shown.view.tell?.(place) ?? ""}`);
}

function movePixel(across, down) {
  const [texture, level, x, y] = isShown(choices.pixel) ? choices.pixel : pixelAt(middleOf(byId("stage")));
  pointer = null;
  const pixel = [texture, level, clamp(x + across, 0, shown.width - 1), clamp(y + down, 0, shown.height - 1)];
  choose({ pixel, panel: "Pixel" });
}

function listenToMouse(picture) {
  picture.onpointerdown = (event) => {
    if (event.button) return;
    drag = { from: event, hasMoved: false };
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    pointer = event;
    const [across, down] = drag ? [drag.from.clientX - event.clientX, drag.from.clientY - event.clientY] : [0, 0];
    if (drag?.hasMoved || Math.hypot(across, down) > DRAG_PIXELS) {
      byId("stage").scrollBy(across, down);
      drag = { from: event, hasMoved: true };
    }
    showReadout();
  };
  picture.onpointerup = (event) => {
    if (drag && !drag.hasMoved) go({ pixel: pixelAt(event), panel: "Pixel" });
    drag = null;
  };
  picture.onpointercancel = picture.onpointerleave = () => {
    drag = pointer = null;
    showReadout();
  };
}
