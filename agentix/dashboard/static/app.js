// Live updates, actions and the graph's highlighting. Every piece of markup comes from the server.

const notice = document.getElementById("notice");
const connection = document.getElementById("connection");
const parser = new DOMParser();

const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

async function fetchPage(url) {
  return parser.parseFromString(await (await fetch(url)).text(), "text/html");
}

// Replacing a part would lose what somebody is typing, reading or has selected in it.
function isInUse(part) {
  const selection = getSelection();
  return (
    part.querySelector("details[open], :focus-visible") ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

async function loadSlowParts() {
  for (const part of document.querySelectorAll("[data-load]")) {
    part.replaceChildren(...(await fetchPage(part.dataset.load)).body.childNodes);
  }
}

async function refresh(selector, force = false) {
  const parts = [...document.querySelectorAll(selector)];
  if (!parts.length) return;
  const page = await fetchPage(location);
  if (page.body.dataset.page === "problem") return tell(page.querySelector("main p").textContent);
  for (const { id } of parts) {
    const [old, fresh] = [document, page].map((each) => each.getElementById(id));
    if (old && fresh && !old.isEqualNode(fresh) && (force || !isInUse(old))) old.replaceWith(fresh);
  }
}

function tell(message) {
  notice.textContent = message;
  notice.hidden = !message;
}

function showConnection(word) {
  connection.textContent = connection.dataset.word = word;
}

let events, changed, busy;

// A browser allows six connections to a server, so a hidden tab gives its stream up.
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("/api/v1/events");
  events.onopen = () => showConnection("live");
  events.onerror = () => showConnection("offline");
  for (const name of ["beat", "change"]) {
    events.addEventListener(name, async () => {
      changed ||= name === "change";
      if (busy) return;
      const all = changed;
      [busy, changed] = [true, false];
      try {
        await refresh(all ? "[data-live]" : "[data-each-beat]");
        if (all) await loadSlowParts();
      } catch {
        showConnection("offline");
      } finally {
        busy = false;
      }
    });
  }
}

document.addEventListener("visibilitychange", listen);
listen();

document.addEventListener("submit", async (event) => {
  const action = event.target.dataset.action;
  if (!action) return;
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  try {
    const result = await (await fetch(`/api/v1/${action}`, { method: "POST", body })).json();
    tell(result.error || result.message || "");
    if (result.error) return;
    await refresh("[data-live]", true);
    document.getElementById("main").focus({ preventScroll: true });
  } catch {
    tell("The dashboard does not answer. Start it again, and open the address that it prints.");
  }
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, (event) => {
    const ring = document.querySelector(".ring");
    if (!ring) return;
    const id = event.target.closest("[data-id]")?.dataset.id;
    ring.classList.toggle("pointed", Boolean(id));
    for (const line of ring.querySelectorAll("path")) {
      line.classList.toggle("near", line.dataset.source === id || line.dataset.target === id);
    }
  });
}
