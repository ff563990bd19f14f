// Puts the parts together: `show` makes the page match the choices.

const PANELS = {
  Draw: drawPanel,
  State: statePanel,
  Textures: texturesPanel,
  VU: vuPanel,
  Pixel: pixelPanel,
  Log: logPanel,
};
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
let adoptedKey;

async function show() {
  const key = reportKey(choices);
  if (key !== adoptedKey) {
    const wanted = await reportFor(choices).catch(showError);
    if (key !== reportKey(choices)) return; // a later `show` has taken over
    if (!wanted) choices = { ...choices, edits: [], firstDraw: firstReport.firstDraw };
    adopt(wanted ?? firstReport);
    adoptedKey = reportKey(choices);
    showSummary();
  }
  showCalls();
  showStage();
  showPanel();
}

function showPanel() {
  if (adoptedKey !== reportKey(choices)) return;
  refill(byId("panels"), tabs(Object.keys(PANELS), choices.panel, choosePanel));
  refill(byId("panel"), PANELS[choices.panel]());
  byId("panel").ariaBusy = isAsking;
}

function choosePanel(panel) {
  const isAboutTheCall = ["Draw", "State", "VU"].includes(panel);
  choose({ panel, ...(isAboutTheCall && { texture: null, level: 0 }) });
}

function showStatus(...contents) {
  refill(byId("status"), contents);
}

function showError(error) {
  showStatus(warning(error.message));
}

function showSummary() {
  const total = (chosen, field) => chosen.reduce((sum, call) => sum + call.draw[field], 0);
  const cycles = total(draws, "cycles");
  const triangles = total(
    draws.filter((call) => call.draw.kind === "triangle"),
    "primitives",
  );
  const cost = `${counted(cycles, "cycle")}, ${share(cycles)}`;
  const missing = draws.filter((call) => call.leftOut).length;
  const firstOnScreen = draws.find((call) => call.target === SCREEN) ?? calls.at(-1);
  const { edits } = choices;
  const parts = [
    counted(calls.length - 2, "call"),
    counted(draws.length, "draw"),
    counted(triangles, "triangle"),
    cycles > report.budget ? warning(cost) : cost,
    holdsOldPicture(textures[SCREEN], firstOnScreen) && "starts with the last frame's picture",
    missing && warning(`${counted(missing, "draw")} left out`),
    frame.crash && warning("the cart crashed in this frame"),
    edits.length &&
      warning(
        `drawn with ${counted(edits.length, "edit")}: `,
        link("undo all", () => go({ edits: [] })),
      ),
    isServed && element("a", { href: "saved.html", download: `dreambox-frame-${frame.number}.html` }, "Save the page"),
  ];
  refill(byId("summary"), joined(parts, " \u00b7 "));
}

/** The arrows mean the same wherever the focus is, but for a list of its own and a caret in text. */
function onKey(event) {
  const { key, target } = event;
  const isTyping =
    target.matches("textarea") || (target.matches("input:not([type=checkbox], [type=range])") && !/Up|Down/.test(key));
  if (isTyping || hasModifier(event)) return;
  if (event.shiftKey && key in ARROWS) {
    event.preventDefault();
    return movePixel(...ARROWS[key]);
  }
  const listed = listedCalls();
  const before = (some) => some.findLast((call) => call.index < choices.call);
  const after = (some) => some.find((call) => call.index > choices.call);
  const moves = {
    ArrowUp: before(listed),
    ArrowDown: after(listed),
    ArrowLeft: before(draws),
    ArrowRight: after(draws),
    Home: listed[0],
    End: listed.at(-1),
  };
  if (key in moves) event.preventDefault();
  if (moves[key]) stepTo(moves[key]);
}

const [firstPixel] = preparedPixels();
if (firstPixel) Object.assign(choices, { pixel: firstPixel, panel: "Pixel" });
if (frame.crash) choices.panel = "Log";
recall();
await show();

byId("filter").oninput = ({ target }) => choose({ filter: target.value });
byId("only-draws").onchange = ({ target }) => choose({ onlyDraws: target.checked });
byId("slider").oninput = ({ target }) => stepTo(listedCalls()[target.value] ?? chosenCall());
listenToMouse(byId("picture"));
new ResizeObserver(() => requestAnimationFrame(fitStage)).observe(byId("stage"));
document.onkeydown = onKey;
window.onbeforeunload = remember;
window.onpopstate = () => {
  recall();
  show();
};
document.body.dataset.ready = "yes";
