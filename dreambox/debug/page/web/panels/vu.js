// The VU panel: one vertex's way through the program, and edits to the program and its constants.

const drafts = new Map(); // what has been typed but not applied, by the field's name and first text
const refusals = new Map(); // and why it was not

/** Short enough for four to fit beside an instruction. */
function rounded(text) {
  const value = Number(text);
  if (!value || !Number.isFinite(value)) return text;
  return Math.abs(value) < 0.01 ? value.toExponential(1) : String(Number(value.toPrecision(4)));
}

/** A field whose `apply` has the frame drawn again with the edit that `editOf` makes of its text. */
function editField(tag, name, text, editOf) {
  const key = `${name} ${text}`;
  const field = element(tag, { key: name, ariaLabel: name, value: drafts.get(key) ?? text, spellcheck: false });
  field.oninput = () => drafts.set(key, field.value);
  field.apply = async () => {
    const edit = { draw: chosenCall().draw.number, ...editOf(field.value) };
    try {
      await redraw({ edits: [...choices.edits, edit], highlight: false, showsEnd: true, texture: null, level: 0 });
      drafts.delete(key);
      refusals.delete(key);
    } catch (error) {
      refusals.set(key, error.message);
    }
    showPanel();
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter" && (tag === "input" || hasModifier(event))) field.apply();
  };
  return {
    field,
    refusal: refusals.has(key) && element("p", { className: "warning", role: "alert" }, refusals.get(key)),
  };
}

function programEditor(program) {
  const { field, refusal } = editField("textarea", "program", program.source, (source) => ({ source }));
  const advice = dim(" or Ctrl-Enter. Every draw with this program gets the new one.");
  return [field, section("apply", refusal, paragraph(button("Draw again", field.apply), advice))];
}

function vertexPicker(draw) {
  const field = element("input", { id: "vertex", key: "vertex", inputMode: "numeric", size: 7, value: choices.vertex });
  field.oninput = () => choose({ vertex: field.value });
  field.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    choose({ vertex: String(clamp((parseInt(field.value) || 0) + step, 0, Math.max(draw.vertices - 1, 0))) });
  };
  return element("label", {}, "Vertex ", field, ` of ${whole(draw.vertices)} `);
}

/** The source's lines. One with several instructions is followed by a row for each. */
function listingRows(program) {
  const instructions = program.instructions.map(([line, text], step) => ({ line, text, step }));
  return program.source
    .trimEnd()
    .split("\n")
    .flatMap((text, index) => {
      const line = { number: index + 1, text };
      const own = instructions.filter((instruction) => instruction.line === line.number);
      return own.length === 1
        ? [{ ...line, step: own[0].step }]
        : [line, ...own.map(({ text, step }) => ({ text: `\u21b3 ${text}`, step }))];
    });
}

function listing(program, steps, chosenStep) {
  const rows = listingRows(program);
  const cellsOf = ({ number: line, text, step }) => {
    const { written = [], registers } = steps?.[step] ?? {};
    return [
      dim(String(line ?? "")),
      element("span", { className: step === undefined ? "source dim" : "source" }, text),
      written.map((name) =>
        element("span", { className: "result" }, `${name} = ${registers[name].map(rounded).join(" ")}`),
      ),
    ];
  };
  return longList({
    key: "instructions",
    items: rows,
    choosable: rows.filter((row) => row.step !== undefined),
    chosen: rows.find((row) => row.step === chosenStep),
    cellsOf,
    onChoice: ({ step }) => choose({ step, vuPart: "Registers" }),
  });
}

function registersPart({ program, answer }) {
  if (!answer?.value) return whyNoAnswer(answer, "the registers, edits and a test");
  const step = Math.min(choices.step ?? Infinity, program.instructions.length - 1);
  if (step < 0) return paragraph("The program does nothing.");
  const { read, written, registers } = answer.value.steps[step];
  const [line, text] = program.instructions[step];
  const rank = (name) => (name[0] === "r" ? Number(name.slice(1)) : 99);
  const row = (name) => {
    const emphasis = written.includes(name) ? "mark" : read.includes(name) ? "b" : "span";
    return [name, ...registers[name].map((value) => element(emphasis, {}, value))];
  };
  const names = Object.keys(registers).sort((a, b) => rank(a) - rank(b));
  return [heading(`After line ${line}: ${text}`), table(names.map(row), "registers")];
}

function constantsPart({ call, program }) {
  const settings = settingsAfter(call);
  const row = (slot) => {
    const { text, call: setter } = settings.get(`vu_cdata ${slot}`);
    const { field, refusal } = editField("input", `constant ${slot}`, text.slice(1, -1), (value) => ({ slot, value }));
    return [String(slot), isServed ? [field, refusal] : text, setterOf(setter)];
  };
  if (!program.constants.length) return paragraph("The program reads no constants.");
  return [
    isServed && paragraph(dim("Change one and press Enter to draw the frame again.")),
    table(program.constants.map(row), "constants"),
  ];
}

function testPart({ answer }) {
  if (!answer?.value) return whyNoAnswer(answer, "this vertex as a test");
  const test = element("pre", { id: "test" }, answer.value.test);
  const outcome = dim(" It runs with pytest, wherever dreambox is installed.");
  const copy = async () => {
    getSelection().selectAllChildren(test);
    outcome.textContent = await navigator.clipboard.writeText(test.textContent).then(
      () => " Copied.",
      () => " Press Ctrl-C.",
    );
  };
  return [paragraph(button("Copy", copy), outcome), test];
}

const VU_PARTS = {
  Registers: registersPart,
  Vertex: ({ call: { draw }, vertex }) => (draw.detail ? vertexTable(draw, vertex) : leftOutNote(draw)),
  Constants: constantsPart,
  Test: testPart,
};

function vuPanel() {
  const call = chosenCall();
  const { draw } = call;
  if (!draw) return notADraw(call);
  const program = report.programs[draw.program];
  const vertex = /^\s*\d+\s*$/.test(choices.vertex) ? Number(choices.vertex) : Infinity;
  const exists = vertex < draw.vertices;
  const answer = exists && answerTo("vertex", draw.number, vertex);
  const range = draw.vertices ? `they go from 0 to ${draw.vertices - 1}` : "it has none";
  const lineOf = (step) => (program.instructions[step] ?? program.instructions.at(-1) ?? [1])[0];
  const problem = ([step, text]) => paragraph(warning(`Line ${lineOf(step)}: ${text}`));
  const { isEditing, vuPart } = choices;
  return [
    section(
      "about",
      heading(`Draw ${draw.number}: ${program.name || "disassembled"}, ${counted(program.cycles, "cycle")} a vertex`),
      paragraph(
        vertexPicker(draw),
        isServed &&
          link(isEditing ? "Back to the trace" : "Edit the program", () => choose({ isEditing: !isEditing }), "edit"),
      ),
      !exists &&
        element(
          "p",
          { className: "warning", role: "alert" },
          `Draw ${draw.number} has no vertex "${choices.vertex}": ${range}.`,
        ),
      program.warnings.map(problem),
    ),
    isEditing ? programEditor(program) : listing(program, answer?.value?.steps, choices.step),
    tabs(Object.keys(VU_PARTS), vuPart, (name) => choose({ vuPart: name })),
    section(`vu ${vuPart}`, (exists || vuPart === "Constants") && VU_PARTS[vuPart]({ call, program, vertex, answer })),
  ];
}
