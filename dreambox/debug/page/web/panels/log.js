// The Log panel.

function logPanel() {
  return section(
    "log",
    element("pre", { className: "warning" }, frame.crash),
    element("pre", {}, frame.log.length ? frame.log.join("\n") : dim("The cart has logged nothing.")),
  );
}
