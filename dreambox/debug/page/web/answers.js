// Questions that take the pipeline to answer. They go to the server; a saved page has only those it was given.

const isServed = document.body.dataset.server === "self" && location.protocol === "http:";
const KEPT_ANSWERS = 200;
const answers = new Map(); // each is { value } or { error }
let isAsking = false;

async function ask(about, edits) {
  const request = { method: "POST", body: JSON.stringify({ about, edits }) };
  const response = await fetch("ask", request).catch(() => {
    throw new Error("The inspector has stopped. To go on, run dreambox inspect on the cart or the saved page.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

/** `{ value }` or `{ error }`; `{}` while it is on its way; or undefined if there is nobody to ask. */
function answerTo(...about) {
  const question = about.join(" ");
  if (!choices.edits.length && question in prepared.answers) return { value: prepared.answers[question] };
  if (!isServed) return undefined;
  const key = JSON.stringify([about, choices.edits]);
  // One at a time, so that a held key leaves no queue. The panel asks again for what it wants by then.
  if (!answers.has(key) && !isAsking) fetchAnswer(key, about);
  return answers.get(key) ?? {};
}

async function fetchAnswer(key, about) {
  isAsking = true;
  if (answers.size > KEPT_ANSWERS) answers.clear();
  try {
    answers.set(key, { value: JSON.parse(await ask(about, choices.edits)) });
  } catch (error) {
    answers.set(key, { error: error.message });
  }
  isAsking = false;
  showPanel();
}

const reportKey = ({ edits, firstDraw }) => JSON.stringify([edits, firstDraw]);
const FIRST_KEY = reportKey({ edits: [], firstDraw: firstReport.firstDraw });
let latest = {};

/** The report on the frame with these edits. */
async function reportFor(wanted) {
  const key = reportKey(wanted);
  if (key === FIRST_KEY) return firstReport;
  if (key !== latest.key) {
    showStatus(element("span", { ariaBusy: true }, "Drawing the frame again\u2026"));
    try {
      latest = { key, report: await unpack(await ask(["report", wanted.firstDraw], wanted.edits)) };
    } finally {
      showStatus();
    }
  }
  return latest.report;
}

/** What to show in place of an answer that has no value. */
function whyNoAnswer(answer, wanted) {
  if (answer)
    return paragraph(answer.error ? warning(answer.error) : element("span", { ariaBusy: true }, "Asking\u2026"));
  const name = decodeURIComponent(location.pathname.split("/").pop()).replace(/^-/, "./-");
  const quoted = /^[\w./+-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return [
    paragraph(dim(`This is a saved page. For ${wanted}, open it with:`)),
    element("pre", { className: "command" }, `dreambox inspect ${quoted} --serve`),
  ];
}
