// Runs in a frame: the text that a picture of it would show, in pieces that can be covered.
(() => {
  const fields = [], blocks = new Map();
  const blockOf = (e) =>
    e.parentElement && /^(inline|contents)/.test(getComputedStyle(e).display) ? blockOf(e.parentElement) : e;
  const walk = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const block = blockOf(node.parentElement ?? node.parentNode.host);
      blocks.set(block, blocks.get(block) ?? []).get(block).push(node);
    } else if (node.matches?.("input, textarea")) {
      if (!["hidden", "checkbox", "radio", "file", "submit", "button"].includes(node.type)) fields.push(node);
    } else if (!node.matches?.("head, script, style, noscript")) {
      if (node.shadowRoot) walk(node.shadowRoot);
      node.childNodes.forEach(walk);
    }
  };
  walk(document);
  const pieces = [
    ...[...blocks].map(([e, nodes]) => ({
      text: nodes.map((node) => node.data).join(""),
      keys: e.matches("td, dd") ? [e.previousElementSibling?.textContent] : [],
      cover: (mark) => nodes.forEach((node, i) => (node.data = i ? "" : mark)),
    })),
    ...fields.map((e) => ({
      text: e.value,
      keys: [e.name, e.id, e.ariaLabel, e.labels[0]?.textContent],
      password: e.type === "password",
      cover: (mark) => (e.value = mark),
    })),
  ].filter((piece) => piece.text.trim());
  return {
    read: () => pieces.map((p) => [p.text, p.keys.filter(Boolean), Boolean(p.password)]),
    cover: (indexes, mark) => indexes.forEach((i) => pieces[i].cover(mark)),
  };
})()
