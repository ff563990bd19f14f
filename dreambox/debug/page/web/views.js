// The ways to look at a target. Each gives its pixels, its legend, and what to say of one pixel.

const wordOf = ([red, green, blue]) => red | (green << 8) | (blue << 16);
const OPAQUE = 0xff000000;
const [PASS_TINT, FAIL_TINT] = [
  [255, 0, 255],
  [0, 200, 255],
];
const [EDGE_COLOR, LOST_EDGE_COLOR] = [
  [120, 255, 160],
  [150, 70, 70],
];
const HEAT = [
  [0, [0, 0, 0]],
  [1, [30, 50, 130]],
  [2, [20, 130, 170]],
  [3, [40, 180, 100]],
  [4, [220, 220, 60]],
  [6, [250, 150, 40]],
  [10, [230, 50, 40]],
  [20, [255, 160, 220]],
  [50, [255, 255, 255]],
];
const sample = (color, text) => element("span", { className: "color" }, swatch(color), text);
const halfway = (a, b) => ((a & 0xfefefe) >>> 1) + ((b & 0xfefefe) >>> 1);
const leavesOutDraws = (texture, call) => changesSinceClear(texture, call).some((change) => change.leftOut);

const asGrey = (shift) => (color) => 0x010101 * ((color >>> shift) & 255);
const CHANNELS = {
  RGB: (color) => color,
  RGBA: (color) => color,
  R: asGrey(0),
  G: asGrey(8),
  B: asGrey(16),
  A: asGrey(24),
};

function colorView(texture, call, level, channels) {
  return {
    pixels: planeOf(texture, level, "colors", call).map(CHANNELS[channels]),
    legend: [],
    hasAlpha: channels === "RGBA",
  };
}

function depthView(texture, call) {
  const depths = planeOf(texture, 0, "depths", call);
  // A whole scene may lie in a thousandth of the range, so only the part in use is spread over the greys.
  let [near, far] = [1, 0];
  for (const depth of depths) {
    if (depth > 0 && depth < near) near = depth;
    if (depth < 1 && depth > far) far = depth;
  }
  const grey = (depth) => (depth === 0 ? 255 : depth === 1 ? 0 : 235 - (195 * (depth - near)) / (far - near || 1));
  const between = near > far ? [] : [sample([235, 235, 235], number(near)), sample([40, 40, 40], number(far))];
  return {
    pixels: new Uint32Array(depths.length).map((_, place) => 0x010101 * Math.round(grey(depths[place]))),
    legend: [sample([255, 255, 255], "0"), ...between, sample([0, 0, 0], "1")],
    tell: (place) => `depth ${number(depths[place])}`,
  };
}

function overdrawView(texture, call) {
  const [covered, passed] = [COVERED, PASSED].map((shift) => totalsOf(texture, shift, call));
  const hottest = HEAT.at(-1)[0];
  const ramp = Array.from({ length: hottest + 1 }, (_, count) => wordOf(HEAT.findLast(([least]) => least <= count)[1]));
  const isPartial = leavesOutDraws(texture, call);
  const passes = (place) => (isPartial ? "" : `; ${passed[place]} passed the depth test`);
  const mean = covered.reduce((sum, count) => sum + count, 0) / covered.length;
  return {
    pixels: covered.map((count) => ramp[Math.min(count, hottest)]),
    legend: [`${mean.toFixed(2)} layers a pixel`, ...HEAT.map(([least, color]) => sample(color, String(least)))],
    tell: (place) => `covered ${counted(covered[place], "time")}${passes(place)}`,
  };
}

function wireframeView(texture, call) {
  const [edges, lost] = [EDGE, LOST_EDGE].map((shift) => totalsOf(texture, shift, call));
  const [edge, lostEdge] = [EDGE_COLOR, LOST_EDGE_COLOR].map(wordOf);
  const pixelOf = (color, place) => (edges[place] ? edge : lost[place] ? lostEdge : (color & 0xfcfcfc) >>> 2);
  return {
    pixels: planeOf(texture, 0, "colors", call).map(pixelOf),
    legend: [
      sample(EDGE_COLOR, "edges"),
      sample(LOST_EDGE_COLOR, "culled or hidden"),
      leavesOutDraws(texture, call) && warning("but not those of the draws left out"),
    ],
  };
}

const VIEWS = { Colour: colorView, Depth: depthView, Overdraw: overdrawView, Wireframe: wireframeView };

function highlight(view, call, onlyEdges) {
  const [pass, fail] = [PASS_TINT, FAIL_TINT].map(wordOf);
  const { pixels } = view;
  eachMark(patchOf(call), (place, mark) => {
    if (onlyEdges) pixels[place] = countOf(mark, EDGE) ? pass : countOf(mark, LOST_EDGE) ? fail : pixels[place];
    else if (countOf(mark, COVERED)) pixels[place] = halfway(pixels[place], countOf(mark, PASSED) ? pass : fail);
  });
  view.legend.push(
    sample(PASS_TINT, "this draw"),
    sample(FAIL_TINT, onlyEdges ? "its culled or hidden" : "where it failed the depth test"),
  );
}

/** The corners in pixels, for an SVG polygon; none if one has no place on the screen. */
function outlineOf(draw, primitive) {
  const [left, top, width, height] = draw.viewport;
  const points = cornersOf(draw, primitive).map((vertex) => {
    const [x, y, , w] = vectorAt(draw.detail.outputs.pos, vertex);
    return w > 0 ? [left + ((1 + x / w) * width) / 2, top + ((1 - y / w) * height) / 2] : [NaN];
  });
  return points.flat().every((value) => Math.abs(value) < 1e7) ? points.join(" ") : "";
}
