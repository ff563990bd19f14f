// The Draw panel: who made a draw, what it cost, and what became of each of its primitives.

const share = (cycles) => `${((100 * cycles) / report.budget).toFixed(2)}% of the VU's budget`;

function notADraw(call) {
  const next = draws.find((other) => other.index > call.index) ?? draws.at(-1);
  const onward = next ? callLink(next, `Go to ${nameOf(next)}`) : "The frame has no draws.";
  return section("call", heading(call.text), stackOf(call), paragraph(onward));
}

function leftOutNote({ number: firstDraw }) {
  const bringIn = () => redraw({ firstDraw }).catch(showError);
  return [
    paragraph(warning("This draw's picture and primitives are left out of the page.")),
    isServed ? paragraph(button("Bring them in", bringIn)) : whyNoAnswer(undefined, "those"),
  ];
}

function reasonsFor(fate) {
  const cuts = Object.keys(report.cuts).filter((cut) => fate & cut);
  return [report.fates[fate & FATE_BITS], ...cuts.map((cut) => report.cuts[cut])];
}

function vertexTable(draw, vertex) {
  const inputs = Object.entries(draw.detail.inputs).map(([slot, place]) => [`input ${slot}`, place]);
  const rows = [...inputs, ...Object.entries(draw.detail.outputs)];
  return table(rows.map(([name, place]) => [name, `(${vectorAt(place, vertex).map(number).join(", ")})`]));
}

const vertexLink = (call, vertex, text, changes = {}) =>
  callLink(call, text, { ...changes, vertex: String(vertex), panel: "VU" });

function factsOf(call) {
  const { draw } = call;
  const facts = [
    ["target", textures[call.target].name],
    [
      "textures",
      joined(
        draw.units.map((index) => (index < 0 ? "none" : textureLink(textures[index]))),
        ", ",
      ),
    ],
    ["vertices", `${whole(draw.vertices)} as ${draw.topology}`],
    ["cycles", `${whole(draw.cycles)}, ${share(draw.cycles)}`],
  ];
  let [covered, passed] = [0, 0];
  eachMark(patchOf(call), (_, mark) => {
    covered += countOf(mark, COVERED);
    passed += countOf(mark, PASSED);
  });
  if (draw.detail) facts.push(["pixels", `${whole(covered)} covered, ${whole(passed)} passed the depth test`]);
  return table(facts, "stack");
}

function tallyOf(fates) {
  const counts = new Uint32Array(256);
  for (const fate of fates) counts[fate]++;
  const countFor = (text) =>
    counts.reduce((sum, count, fate) => sum + (reasonsFor(fate).includes(text) ? count : 0), 0);
  const rows = [...Object.values(report.fates), ...Object.values(report.cuts)]
    .filter(countFor)
    .map((text) => [whole(countFor(text)), link(text, () => choose({ reason: text, primitive: null }))]);
  const { reason } = choices;
  return [
    table(rows, "tally"),
    reason &&
      paragraph(
        dim(`Only "${reason}". `),
        link("List all", () => choose({ reason: null })),
      ),
  ];
}

function primitiveList(fates) {
  const { reason, primitive } = choices;
  const matching = new Set([...new Set(fates)].filter((fate) => !reason || reasonsFor(fate).includes(reason)));
  return longList({
    key: "primitives",
    items: [...fates.keys()].filter((index) => matching.has(fates[index])),
    chosen: primitive,
    cellsOf: (index) => [dim(String(index)), element("span", {}, reasonsFor(fates[index]).join("; "))],
    onChoice: (index) => choose({ primitive: index }),
  });
}

function primitiveSection(call, fates, primitive) {
  const { draw } = call;
  const corners = cornersOf(draw, primitive);
  return section(
    "primitive",
    heading(`${draw.kind} ${primitive}: ${reasonsFor(fates[primitive]).join("; ")}`),
    paragraph(
      joined(
        corners.map((vertex) => vertexLink(call, vertex, `Vertex ${vertex}`)),
        ", ",
      ),
    ),
    corners.map((vertex) => [heading(dim(`vertex ${vertex}`)), vertexTable(draw, vertex)]),
  );
}

function drawPanel() {
  const call = chosenCall();
  const { draw } = call;
  if (!draw) return notADraw(call);
  const title = [heading(`Draw ${draw.number}: ${sizeOf(draw)}`), stackOf(call)];
  if (!draw.detail) return section("draw", title, factsOf(call), leftOutNote(draw));
  const fates = report.read(Uint8Array, draw.detail.fates);
  return [
    section("draw", title, tallyOf(fates), factsOf(call)),
    primitiveList(fates),
    choices.primitive !== null && primitiveSection(call, fates, choices.primitive),
  ];
}
