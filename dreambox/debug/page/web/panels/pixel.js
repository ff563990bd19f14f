// The Pixel panel: all that reached a pixel in the frame, in order.

const startNote = (texture) =>
  holdsOldPicture(texture, calls[0]) && paragraph(dim("The last frame left this picture."));

function stageRow([name, color, remark, texel], call) {
  const toTexel = () => goToCall(call, { texture: texel[0], level: texel[1], pixel: texel, panel: "Textures" });
  return [
    name,
    [
      color && colorText(color),
      color && " ",
      texel ? link(remark, toTexel, `${call.index} ${name} ${remark}`) : dim(remark),
    ],
  ];
}

function historyEntry({ call: index, heading: text, rows, primitive, corners }, texture) {
  const call = calls[index];
  const vertices = corners.map((vertex) => vertexLink(call, vertex, String(vertex), { primitive }));
  const title = primitive === null ? text : `call ${index}: ${nameOf(call)}, ${call.draw.kind} ${primitive}`;
  const isLost = primitive !== null && !rows.some(([name]) => name === "source");
  return element(
    "article",
    { className: isLost ? "lost" : "" },
    heading(
      callLink(call, title, { primitive, reason: null, panel: "Draw" }),
      corners.length > 0 && dim(" vertices ", joined(vertices, ", ")),
    ),
    !index && startNote(texture),
    table(
      [
        ...call.stack.slice(0, 1).map((place) => ["made by", placeText(place)]),
        ...rows.map((row) => stageRow(row, call)),
      ],
      "stages",
    ),
  );
}

/** What a saved page can tell by itself: an entry for each draw, rather than each primitive. */
function historyByDraw(texture, level, place) {
  const start = (plane) => planeOf(texture, level, plane, { index: -1 })[place];
  const first = { call: calls[0], color: start("colors"), depth: texture.isTarget ? start("depths") : undefined };
  const rows = [first, ...changesAt(texture, level, place)].map(({ call, catchesUp, mark, color, depth }) => {
    const count = (shift) => countOf(mark, shift);
    const tally =
      mark && !catchesUp && dim(` ${counted(count(COVERED), call.draw.kind)}, ${count(PASSED)} passed the depth test`);
    const author = catchesUp
      ? warning("the draws and uploads that this page leaves out")
      : callLink(call, call.draw ? nameOf(call) : call.text);
    const left = [color !== undefined && colorText(bytesOf(color)), depth !== undefined && ` depth ${number(depth)}`];
    const maker = !catchesUp && call.stack.slice(0, 1).map((where) => dim(placeText(where)));
    const story = [[author, tally], maker, left].map((line) => element("div", {}, line));
    return [call.index && !catchesUp ? `#${call.index}` : "", story];
  });
  return [startNote(texture), table(rows)];
}

const preparedPixels = () =>
  Object.keys(prepared.answers)
    .filter((question) => question.startsWith("pixel "))
    .map((question) => question.split(" ").slice(1).map(Number));

function pixelPicker() {
  const { pixel } = choices;
  const field = element("input", {
    id: "pixel",
    key: "pixel",
    size: 9,
    placeholder: "x,y",
    defaultValue: pixel?.slice(2).join() ?? "",
  });
  field.oninput = () => field.setCustomValidity("");
  field.onchange = () => {
    const [texture, level] = pixel ?? [shown.texture.index, shown.level];
    const [width, height] = textures[texture].sizes[level];
    const [, x, y] = field.value.match(/^\s*(\d+)[\s,]+(\d+)\s*$/)?.map(Number) ?? [];
    if (x < width && y < height) return setTimeout(go, 0, { pixel: [texture, level, x, y] }); // once the focus has settled
    field.setCustomValidity(`Give x,y from 0,0 to ${width - 1},${height - 1}.`);
    field.reportValidity();
  };
  const owner = pixel && ` of ${pixel[1] ? `level ${pixel[1]} of ` : ""}${textures[pixel[0]].name}`;
  const known = preparedPixels().map((other) => link(other.slice(2).join(), () => go({ pixel: other })));
  return section(
    "where",
    heading(element("label", {}, "Pixel ", field), owner),
    known.length > 0 && paragraph(dim("Saved in the page: "), joined(known, " ")),
  );
}

function pixelStory(pixel) {
  const [index, level, x, y] = pixel;
  const texture = textures[index];
  const answer = answerTo("pixel", ...pixel);
  if (answer?.value) return answer.value.map((entry) => historyEntry(entry, texture));
  const summary = (!answer || answer.error) && historyByDraw(texture, level, y * texture.sizes[level][0] + x);
  return [whyNoAnswer(answer, "each triangle's texels, combiners and blend"), summary];
}

function pixelPanel() {
  const { pixel } = choices;
  return [
    pixelPicker(),
    section("history", pixel ? pixelStory(pixel) : paragraph("Click a pixel of the picture to see what drew it.")),
  ];
}
