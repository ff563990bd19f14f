// The Textures panel. The texture that is chosen here is shown in the middle, like a target.

const THUMBNAIL = 36;
const MAX_LINKS = 200;

const textureLink = (texture) => link(texture.name, () => go({ texture: texture.index, level: 0, panel: "Textures" }));

/** Its colour, and beside that its alpha. */
function thumbnailOf(texture, call) {
  const [[width, height]] = texture.sizes;
  const colors = planeOf(texture, 0, "colors", call);
  const at = (position, side) => Math.floor((((position % THUMBNAIL) + 0.5) * side) / THUMBNAIL);
  const pixelOf = (_, i) => {
    const [x, y] = [i % (2 * THUMBNAIL), Math.floor(i / (2 * THUMBNAIL))];
    return CHANNELS[x < THUMBNAIL ? "RGB" : "A"](colors[at(y, height) * width + at(x, width)]) | OPAQUE;
  };
  return paint(element("canvas"), new Uint32Array(2 * THUMBNAIL ** 2).map(pixelOf), 2 * THUMBNAIL, THUMBNAIL);
}

function rolesAt(call) {
  const settings = settingsAfter(call);
  const roles = [0, 1].map((unit) => [`unit ${unit}`, settings.get(`bind_texture ${unit}`).texture]);
  return [...roles, ["target", call.target], ...("texture" in call ? [["written", call.texture]] : [])];
}

function linksTo(users, nobody) {
  const linkTo = (call) =>
    Object.assign(callLink(call, nameOf(call), { panel: "Draw" }), { title: call.stack.map(placeText).join("\n") });
  const more = users.length > MAX_LINKS && `and ${whole(users.length - MAX_LINKS)} more`;
  return users.length ? joined([...users.slice(0, MAX_LINKS).map(linkTo), more], ", ") : dim(nobody);
}

function textureSection(texture, call) {
  const { index } = texture;
  const stored = frame.capture.textures[index];
  const levelRow = ([width, height], level) => {
    const isWritten = texture.isTarget || stored.levels[level] || changesUpTo(texture, level, call).length;
    const size = link(`${width}x${height}`, () => choose({ texture: index, level }), `level ${level}`);
    return [
      `level ${level}`,
      [level === shown.level ? element("mark", {}, size) : size, !isWritten && warning(" never written")],
    ];
  };
  const changes = (other) =>
    other.texture === index || (other.target === index && (other.draw || "clearColor" in other));
  const origin = Object.keys(stored.levels).length
    ? "nothing in this frame: it holds what an earlier one left"
    : "nothing";
  return section(
    "texture",
    heading(`${texture.name}, ${texture.shape}`),
    table([
      ["written by", linksTo(calls.filter(changes), origin)],
      [
        "used by",
        linksTo(
          draws.filter((other) => other.draw.units.includes(index)),
          "no draw of this frame",
        ),
      ],
      ...texture.sizes.map(levelRow),
    ]),
  );
}

function texturesPanel() {
  const call = chosenCall();
  const roles = rolesAt(call);
  const roleRow = ([role, index]) => [
    role,
    index < 0 ? "no texture, which samples as white" : textureLink(textures[index]),
  ];
  const list = longList({
    key: "textures",
    items: textures,
    chosen: shown.texture,
    cellsOf: (texture) => [
      thumbnailOf(texture, shown.moment),
      element("span", {}, `${texture.name}, ${texture.shape}`),
    ],
    onChoice: (texture) => choose({ texture: texture.index, level: 0 }),
    rowHeight: THUMBNAIL + 4,
  });
  return [section("roles", table(roles.map(roleRow))), list, textureSection(shown.texture, shown.moment)];
}
