// The frame as frame.py and report.py wrote it. Nothing is rendered here: patches are laid over each other.

async function unpack(json) {
  const { pack, ...contents } = JSON.parse(json);
  const text = atob(pack);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(inflated).arrayBuffer();
  const read = (Kind, [offset, size]) => new Kind(buffer, offset, size / Kind.BYTES_PER_ELEMENT);
  return { ...contents, read };
}

const SCREEN = 0;
const FATE_BITS = 15;
const [PASSED, COVERED, EDGE, LOST_EDGE] = [0, 8, 16, 24]; // where a mark keeps each count
const countOf = (mark, shift) => (mark >>> shift) & 255;

const [frame, firstReport, prepared] = await Promise.all(
  ["frame", "report", "answers"].map((id) => unpack(byId(id).textContent)),
);
let report, calls, draws, textures; // an edit brings new ones

/** Gives each call its index and its stack, and each texture its changes: clears, patches and calls left out. */
function adopt(given) {
  report = given;
  ({ calls, textures } = report);
  draws = calls.filter((call) => call.draw);
  textures.forEach((texture, index) => Object.assign(texture, { index, changes: [] }));
  calls.forEach((call, index) => {
    const { clearColor, clearDepth, leftOut } = call;
    Object.assign(call, { index, stack: frame.stacks[frame.stack_of_event[index - 1]] ?? [] });
    if (leftOut || clearColor !== undefined || clearDepth !== undefined) {
      textures[call.texture ?? call.target].changes.push({
        call,
        level: call.level ?? 0,
        clearColor,
        clearDepth,
        leftOut,
      });
    }
    for (const patch of call.patches ?? []) textures[patch.texture].changes.push({ call, ...patch });
  });
}

const isCall = (call) => call.index > 0 && call !== calls.at(-1); // and not the frame's start or end
const nameOf = (call) => (call.draw ? `draw ${call.draw.number}` : isCall(call) ? `call ${call.index}` : call.text);
const patchOf = (call) => (call.draw?.detail ? call.patches[0] : undefined);
const clearsColor = (change) => change.clearColor !== undefined;

/** Calls `visit(place, index)` for each pixel of a patch. */
function eachPlace(patch, visit) {
  const steps = report.read(Uint32Array, patch.steps);
  for (let index = 0, place = 0; index < steps.length; index++) visit((place += steps[index]), index);
}

const changesUpTo = (texture, level, last) =>
  texture.changes.filter((change) => change.level === level && change.call.index <= last.index);

function changesSinceClear(texture, last) {
  const changes = changesUpTo(texture, 0, last);
  return changes.slice(changes.findLastIndex(clearsColor) + 1);
}

/** Whether a call that the page leaves out has changed the level, with no patch since. */
const isStale = (texture, level, last) =>
  changesUpTo(texture, level, last).findLast((change) => change.leftOut || change.catchesUp)?.leftOut;

/** Whether a target has not been cleared since it held an earlier frame's picture. */
const holdsOldPicture = (texture, last) =>
  frame.number > 1 && frame.capture.textures[texture.index].depths && !changesUpTo(texture, 0, last).some(clearsColor);

/** A level's `colors` or `depths` after a call. It must not be changed. */
function planeOf(texture, level, plane, last) {
  const stored = frame.capture.textures[texture.index];
  const [Kind, start, clear] =
    plane === "colors"
      ? [Uint32Array, stored.levels[level], "clearColor"]
      : [Float32Array, stored.depths, "clearDepth"];
  const [width, height] = texture.sizes[level];
  const changes = changesUpTo(texture, level, last);
  let values = start ? frame.read(Kind, start) : new Kind(width * height);
  if (changes.length) values = values.slice();
  for (const change of changes) {
    if (change[plane]) {
      const written = report.read(Kind, change[plane]);
      eachPlace(change, (place, index) => (values[place] = written[index]));
    } else if (change[clear] !== undefined) values.fill(change[clear]);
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
  for (const change of changesSinceClear(texture, last)) {
    eachMark(change, (place, mark) => (totals[place] += countOf(mark, shift)));
  }
  return totals;
}

/** The clears and patches that reached a pixel, with what each left there. */
function changesAt(texture, level, wanted) {
  return changesUpTo(texture, level, calls.at(-1)).flatMap((change) => {
    const { call, catchesUp } = change;
    if (change.leftOut) return [];
    if (!change.steps) return [{ call, color: change.clearColor, depth: change.clearDepth }];
    let found = -1;
    eachPlace(change, (place, index) => place === wanted && (found = index));
    const value = (Kind, plane) => change[plane] && report.read(Kind, change[plane])[found];
    const mark = value(Uint32Array, "marks");
    if (found < 0 || (change.marks && !catchesUp && !countOf(mark, COVERED))) return [];
    return [{ call, catchesUp, mark, color: value(Uint32Array, "colors"), depth: value(Float32Array, "depths") }];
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
