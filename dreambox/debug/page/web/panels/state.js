// The State panel: every setting after a call, and who set it.

function setterOf(call) {
  if (!call.index) return dim(frame.number > 1 ? "earlier" : "at boot");
  const made = callLink(call, `#${call.index}`);
  made.title = call.stack.map(placeText).join("\n");
  return made;
}

function statePanel() {
  const call = chosenCall();
  const row = ({ name, text, call: setter }) => [
    name,
    setter === call && isCall(call) ? element("mark", {}, text) : text,
    setterOf(setter),
  ];
  const note = frame.number > 1 && paragraph(dim('Those marked "earlier" were set before this frame.'));
  return [
    section(
      "call",
      heading(isCall(call) ? `After call ${call.index}: ${call.text}` : `At ${call.text}`),
      stackOf(call),
      note,
    ),
    section("settings", table([...settingsAfter(call).values()].map(row), "settings")),
  ];
}
