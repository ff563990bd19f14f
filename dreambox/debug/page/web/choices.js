// All that the reader has chosen, as plain data. The browser's history keeps it, for Back and for a reload.

const UNSET_BY_A_NEW_CALL = { reason: null, primitive: null, vertex: "0", step: null, isEditing: false };
let choices = {
  call: firstReport.calls.length - 1,
  filter: "",
  onlyDraws: false,
  texture: null, // shown in place of the call's target
  level: 0,
  showsEnd: false,
  view: "Colour",
  channels: "RGB",
  zoom: "Fit",
  highlight: true,
  pixel: null, // [texture, level, x, y]
  panel: "Draw",
  vuPart: isServed ? "Registers" : "Vertex",
  ...UNSET_BY_A_NEW_CALL,
  edits: [],
  firstDraw: firstReport.firstDraw,
};
// The file may hold another frame by the time that it is reloaded.
const FRAME_ID = ["frame", "report"].map((id) => byId(id).textContent.length).join();
const REMEMBER_MS = 200; // browsers refuse to note every step of a dragged slider
let rememberTimer;

const chosenCall = () => calls[choices.call];

function remember() {
  clearTimeout(rememberTimer);
  history.replaceState({ id: FRAME_ID, choices }, "");
}

function recall() {
  clearTimeout(rememberTimer);
  if (history.state?.id === FRAME_ID) choices = history.state.choices;
}

/** A small step, which Back passes over. */
function choose(changes) {
  const isNewCall = "call" in changes && changes.call !== choices.call;
  choices = { ...choices, ...(isNewCall && UNSET_BY_A_NEW_CALL), ...changes };
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(remember, REMEMBER_MS);
  show();
}

/** A jump, which Back undoes. */
function go(changes) {
  remember();
  history.pushState(null, "");
  choose(changes);
  remember();
}

/** The Textures panel is for watching one texture as the calls go by. Elsewhere the picture follows them. */
function stepTo(call) {
  choose({ call: call.index, showsEnd: false, ...(choices.panel !== "Textures" && { texture: null, level: 0 }) });
}

function goToCall(call, changes = {}) {
  const unfiltered = !listedCalls().includes(call) && { filter: "", onlyDraws: false };
  go({ call: call.index, texture: null, level: 0, showsEnd: false, ...unfiltered, ...changes });
}

const callLink = (call, text = nameOf(call), changes = {}) =>
  link(text, () => goToCall(call, changes), `call ${call.index} ${text}`);

/** Go to the frame drawn again with these changes. It throws if the server refuses them. */
async function redraw(changes) {
  await reportFor({ ...choices, ...changes });
  go(changes);
}
