// The frame as frame.py and report.py wrote it. Nothing is rendered here: patches are laid over each other.

async function load(id) {
  const { pack, ...contents } = JSON.parse(byId(id).textContent);
  const text = atob(pack);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(inflated).arrayBuffer();
  const read = (Kind, [offset, size]) => new Kind(buffer, offset, size / Kind.BYTES_PER_ELEMENT);
  return { ...contents, read };
}

const [frame, report] = await Promise.all([load("frame"), load("report")]);
const { calls, textures } = report;
const SCREEN = 0;
const FATE_BITS = 15;
const [PASSED, COVERED, EDGE, LOST_EDGE] = [0, 8, 16, 24]; // where a mark keeps each count
const countOf = (mark, shift) => (mark >>> shift) & 255;

textures.forEach((texture, index) => Object.assign(texture, { index, changes: [] }));
calls.forEach((call, index) => {
  call.index = index;
  if ("clearColor" in call || "clearDepth" in call) textures[call.target].changes.push({ call, level: 0 });
  for (const patch of call.patches ?? []) textures[patch.texture].changes.push({ call, ...patch });
});
const draws = calls.filter((call) => call.draw);

/** Calls `visit(place, index)` for each pixel of a patch. */
function eachPlace(patch, visit) {
  const steps = report.read(Uint32Array, patch.steps);
  for (let index = 0, place = 0; index < steps.length; index++) visit((place += steps[index]), index);
}

const changesUpTo = (texture, level, last) =>
  texture.changes.filter((change) => change.level === level && change.call.index <= last.index);

/** A level's `colors` or `depths` after a call. It must not be changed. */
function planeOf(texture, level, plane, last) {
  const stored = frame.capture.textures[texture.index];
  const [Kind, start, clear] =
    plane === "colors" ? [Uint32Array, stored.levels[level], "clearColor"] : [Float32Array, stored.depths, "clearDepth"];
  const [width, height] = texture.sizes[level];
  const changes = changesUpTo(texture, level, last);
  let values = start ? frame.read(Kind, start) : new Kind(width * height);
  if (changes.length) values = values.slice();
  for (const change of changes) {
    if (change[plane]) {
      const written = report.read(Kind, change[plane]);
      eachPlace(change, (place, index) => (values[place] = written[index]));
    } else if (!change.steps && clear in change.call) values.fill(change.call[clear]);
  }
  return values;
}

/** Calls `visit(place, mark)` for each pixel that a draw reached. */
function eachMark(patch, visit) {
  if (!patch?.marks) return;
  const marks = report.read(Uint32Array, patch.marks);
  eachPlace(patch, (place, index) => visit(place, marks[index]));
}

/** One count of the marks, summed over the draws since the target's colour was last cleared. */
function totalsOf(texture, shift, last) {
  const totals = new Uint32Array(texture.sizes[0][0] * texture.sizes[0][1]);
  const changes = changesUpTo(texture, 0, last);
  for (const change of changes.slice(changes.findLastIndex(({ call }) => "clearColor" in call) + 1)) {
    eachMark(change, (place, mark) => (totals[place] += countOf(mark, shift)));
  }
  return totals;
}

/** The clears and patches that reached a pixel, with what each left there. */
function changesAt(texture, wanted) {
  return changesUpTo(texture, 0, calls.at(-1)).flatMap((change) => {
    const { call } = change;
    if (!change.steps) return [{ call, color: call.clearColor, depth: call.clearDepth }];
    let found = -1;
    eachPlace(change, (place, index) => place === wanted && (found = index));
    const value = (Kind, plane) => change[plane] && report.read(Kind, change[plane])[found];
    const mark = value(Uint32Array, "marks");
    if (found < 0 || (change.marks && !countOf(mark, COVERED))) return [];
    return [{ call, mark, color: value(Uint32Array, "colors"), depth: value(Float32Array, "depths") }];
  });
}

/** Each setting after a call, by its name, with the call that set it. */
function settingsAfter(last) {
  const settings = new Map();
  for (const call of calls.slice(0, last.index + 1)) {
    for (const setting of call.sets ?? []) settings.set(setting.name, { ...setting, call });
  }
  return settings;
}

const vectorAt = (place, vertex) => [...report.read(Float32Array, place).subarray(4 * vertex, 4 * vertex + 4)];

function cornersOf(draw, primitive) {
  const size = draw.kind === "line" ? 2 : 3;
  return [...report.read(Uint32Array, draw.detail.corners).subarray(size * primitive, size * (primitive + 1))];
}

