// The right-hand panels. Each is given the choices, and returns its elements.

const THUMBNAIL = 36;
const share = (cycles) => `${((100 * cycles) / report.budget).toFixed(2)}% of the VU's budget`;
const callLink = (call, text) => link(text, () => choose({ call }));
const nameOf = (call) => (call.draw ? `draw ${call.draw.number}` : call.text);
const vectorText = (place, vertex) => `(${vectorAt(place, vertex).map(number).join(", ")})`;

/** The command that asks this page's own frame a further question. */
function commandFor(options) {
  const name = decodeURIComponent(location.pathname.split("/").pop()).replace(/^-/, "./-");
  const quoted = /^[\w./+-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return element("pre", { className: "command" }, `dreambox inspect ${quoted} ${options(quoted)}`);
}

function withoutDetail(call) {
  if (!call.draw) {
    const next = draws.find((other) => other.index > call.index) ?? draws.at(-1);
    return [heading(call.text), paragraph(next ? callLink(next, `Go to ${nameOf(next)}`) : "The frame has no draws.")];
  }
  return [
    paragraph(warning("The page has no picture or vertices for this draw. To get them:")),
    commandFor((page) => `--from-draw ${call.draw.number} -o ${page}`),
  ];
}

function reasonsFor(fate) {
  const cuts = Object.keys(report.cuts).filter((cut) => fate & cut);
  return [report.fates[fate & FATE_BITS], ...cuts.map((cut) => report.cuts[cut])];
}

function vertexTable(draw, vertex) {
  const inputs = Object.entries(draw.detail.inputs).map(([slot, place]) => [`input ${slot}`, place]);
  const rows = [...inputs, ...Object.entries(draw.detail.outputs)];
  return table(rows.map(([name, place]) => [name, vectorText(place, vertex)]));
}

function primitiveList(draw, fates, { reason, primitive }) {
  const matching = new Set([...new Set(fates)].filter((fate) => !reason || reasonsFor(fate).includes(reason)));
  const corners = element("div");
  const show = (shown) => {
    const toVertex = (vertex) => link(`Vertex ${vertex}`, () => choose({ vertex, panel: "VU" }));
    const parts = cornersOf(draw, shown).flatMap((vertex) => [heading(toVertex(vertex)), vertexTable(draw, vertex)]);
    corners.replaceChildren(paragraph(`${draw.kind} ${shown}: ${reasonsFor(fates[shown]).join("; ")}`), ...parts);
  };
  const list = longList(
    [...fates.keys()].filter((index) => matching.has(fates[index])),
    (index) => [dim(String(index)), element("span", {}, reasonsFor(fates[index]).join("; "))],
    (index) => {
      choices.primitive = index;
      showOverlay();
      show(index);
    },
  );
  if (primitive !== null) {
    list.mark(primitive);
    show(primitive);
  }
  return [list, corners];
}

function drawPanel({ call, reason }) {
  const { draw } = call;
  if (!draw) return withoutDetail(call);
  const facts = [
    ["target", textures[call.target].name],
    ["vertices", `${whole(draw.vertices)} as ${draw.topology}`],
    ["cycles", `${whole(draw.cycles)}, ${share(draw.cycles)}`],
  ];
  const title = heading(`Draw ${draw.number}: ${counted(draw.primitives, draw.kind)}`);
  if (!draw.detail) return [title, table(facts), ...withoutDetail(call)];
  let [covered, passed] = [0, 0];
  eachMark(call.patches[0], (_, mark) => {
    covered += countOf(mark, COVERED);
    passed += countOf(mark, PASSED);
  });
  facts.push(["pixels", `${whole(covered)} covered, ${whole(passed)} passed the depth test`]);
  const fates = report.read(Uint8Array, draw.detail.fates);
  const counts = new Uint32Array(256);
  for (const fate of fates) counts[fate]++;
  const countFor = (text) => counts.reduce((sum, count, fate) => sum + (reasonsFor(fate).includes(text) ? count : 0), 0);
  const rows = [...Object.values(report.fates), ...Object.values(report.cuts)]
    .filter(countFor)
    .map((text) => [whole(countFor(text)), link(text, () => choose({ reason: text, primitive: null }))]);
  return [
    title,
    table(facts),
    heading(`What became of the ${draw.kind}s`),
    table(rows),
    paragraph(reason ? [dim(`Only "${reason}". `), link("List all", () => choose({ reason: null }))] : " "),
    ...primitiveList(draw, fates, choices),
  ];
}

function statePanel({ call }) {
  const row = ({ name, text, call: setter }) => [name, text, setter.index ? callLink(setter, `#${setter.index}`) : ""];
  return [heading(`After ${nameOf(call)}`), table([...settingsAfter(call).values()].map(row))];
}

function levelsOf(texture, call) {
  const [fullWidth, fullHeight] = texture.sizes[0];
  const scale = Math.min(16, 256 / Math.max(fullWidth, fullHeight));
  const figures = texture.sizes.map(([width, height], level) => {
    const canvas = paint(element("canvas"), planeOf(texture, level, "colors", call), width, height);
    const zoom = Math.max(scale, 16 / Math.max(width, height));
    canvas.style.cssText = `width: ${Math.ceil(width * zoom)}px; height: ${Math.ceil(height * zoom)}px`;
    const written = frame.capture.textures[texture.index].levels[level] || changesUpTo(texture, level, call).length;
    const caption = [`${level}: ${width}x${height}`, !written && warning(" never written")];
    return element("figure", {}, canvas, element("figcaption", {}, caption));
  });
  return element("div", { className: "levels" }, figures);
}

function thumbnailOf(texture, call) {
  const [[width, height]] = texture.sizes;
  const colors = planeOf(texture, 0, "colors", call);
  const at = (position, side) => Math.floor(((position + 0.5) * side) / THUMBNAIL);
  const pixelOf = (_, i) => colors[at(Math.floor(i / THUMBNAIL), height) * width + at(i % THUMBNAIL, width)];
  return paint(element("canvas"), new Uint32Array(THUMBNAIL ** 2).map(pixelOf), THUMBNAIL, THUMBNAIL);
}

function texturesPanel({ call }) {
  const section = (label, texture, moment) =>
    texture
      ? [heading(`${label}: ${texture.name}, ${texture.shape}`), levelsOf(texture, moment)]
      : [heading(`${label}: no texture, which samples as white`)];
  const settings = settingsAfter(call);
  const sampled = call.draw ? calls[call.index - 1] : call; // a draw reads its own target as it was
  const picked = element("div");
  const list = longList(
    textures,
    (texture) => [thumbnailOf(texture, call), element("span", {}, `${texture.name}, ${texture.shape}`)],
    (texture) => picked.replaceChildren(paragraph(" "), ...section("Chosen", texture, call)),
    THUMBNAIL + 4,
  );
  return [
    ...("texture" in call ? section("Written", textures[call.texture], call) : []),
    ...[0, 1].flatMap((unit) => section(`Unit ${unit}`, textures[settings.get(`bind_texture ${unit}`).texture], sampled)),
    heading(`All textures, after ${nameOf(call)}`),
    list,
    picked,
  ];
}

function vuPanel({ call, vertex }) {
  const { draw } = call;
  if (!draw) return withoutDetail(call);
  const program = report.programs[draw.program];
  const settings = settingsAfter(call);
  const problemsAt = (index) => program.warnings.filter(([at]) => at === index).map(([, text]) => paragraph(warning(text)));
  const parts = [
    heading(`Program: ${counted(program.lines.length, "cycle")} a vertex`),
    table(program.lines.map((line, index) => [`#${index + 1}`, [line, ...problemsAt(index)]])),
    heading("Constants that it reads"),
    table(program.constants.map((slot) => [String(slot), settings.get(`vu_cdata ${slot}`).text])),
  ];
  if (!draw.detail) return [...parts, ...withoutDetail(call)];
  if (!draw.vertices) return parts;
  const values = element("div");
  const show = (shown) => {
    choices.vertex = shown;
    const trace = commandFor(() => `--vertex ${draw.number},${shown}`);
    values.replaceChildren(vertexTable(draw, shown), paragraph(dim("For the value after each instruction:")), trace);
  };
  const picker = element("input", { type: "number", min: 0, max: draw.vertices - 1, value: vertex, id: "vertex" });
  picker.oninput = () => picker.value && picker.validity.valid && show(picker.valueAsNumber);
  show(vertex);
  return [heading(element("label", {}, "Vertex ", picker, ` of ${whole(draw.vertices)}`)), values, ...parts];
}

function fullHistory(history) {
  return history.flatMap(({ call, heading: text, rows }) => [
    heading(callLink(calls[call], text)),
    table(rows.map(([name, color, remark]) => [name, [color && colorText(color), color && " ", dim(remark)]]), "stages"),
  ]);
}

function historyByDraw(texture, place) {
  const start = (plane) => planeOf(texture, 0, plane, { index: -1 })[place];
  const changes = [{ call: calls[0], color: start("colors"), depth: start("depths") }, ...changesAt(texture, place)];
  const rows = changes.map(({ call, mark, color, depth }) => {
    const count = (shift) => countOf(mark, shift);
    const tally = mark ? `${counted(count(COVERED), call.draw.kind)}, ${count(PASSED)} passed the depth test` : "";
    const left = [color !== undefined && colorText(bytesOf(color)), depth !== undefined && ` depth ${number(depth)}`];
    const story = [element("div", {}, callLink(call, nameOf(call)), dim(` ${tally}`)), element("div", {}, left)];
    return [call.index ? `#${call.index}` : "", story];
  });
  return table(rows);
}

function pixelPanel({ pixel }) {
  const toPixel = (name) => {
    const [x, y] = name.split(",").map(Number);
    return link(name, () => choose({ pixel: { x, y, texture: textures[SCREEN] } }));
  };
  const known = Object.keys(report.histories).flatMap((name) => [" ", toPixel(name)]);
  const footer = known.length ? [heading("Full histories in this page"), paragraph(known)] : [];
  if (!pixel) return [paragraph("Click a pixel of the picture to see what drew it."), ...footer];
  const { x, y, texture } = pixel;
  const title = heading(`Pixel ${x},${y} of ${texture.name}`);
  const history = texture.index === SCREEN && report.histories[`${x},${y}`];
  if (history) return [title, ...fullHistory(history), ...footer];
  const advice = [
    paragraph(dim("For each triangle's depth test, texels, combiners and blend:")),
    commandFor(() => `--pixel ${x},${y}`),
  ];
  const partial = draws.some((call) => !call.draw.detail);
  return [
    title,
    ...(texture.index === SCREEN ? advice : []),
    paragraph(partial && warning("The draws that this page has no picture for are missing here.")),
    historyByDraw(texture, y * texture.sizes[0][0] + x),
    ...footer,
  ];
}

function logPanel() {
  return [
    element("pre", { className: "warning" }, frame.crash),
    element("pre", {}, frame.log.length ? frame.log.join("\n") : dim("The cart has logged nothing.")),
  ];
}

const PANELS = { Draw: drawPanel, State: statePanel, Textures: texturesPanel, VU: vuPanel, Pixel: pixelPanel, Log: logPanel };

