// The server renders and escapes every part of the page. This swaps them in and handles keys.

const REFRESH_MS = 1500;
const DONE = { satire: "Marked as satire", false: "Rated false", clear: "Cleared", undone: "Undone" };

const $ = (selector) => document.querySelector(selector);
const rows = () => [...document.querySelectorAll(".row")];
const place = () => rows().findIndex((row) => row.dataset.id === selected);

// Ids stay URL-encoded, as the server wrote them: HTML would alter some characters.
let selected = null;
let busy = false;
const decided = [];
const latest = new Map();

async function request(path, options) {
  const response = await fetch(path, options);
  const text = await response.text();
  if (response.ok) return text;
  throw new Error(text.startsWith("{") ? JSON.parse(text).error : text);
}

function post(path, body, accept = "application/json") {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

// A slow reply must not replace a newer one, and an unchanged part is left alone.
async function load(selector, path, always = false) {
  const turn = { html: latest.get(selector)?.html };
  latest.set(selector, turn);
  const html = await request(path);
  if (latest.get(selector) !== turn) return;
  if (always || html !== turn.html) $(selector).innerHTML = turn.html = html;
}

function say(text, failed = false) {
  $("#message").textContent = text;
  $("#message").classList.toggle("failed", failed);
}

const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    say(error.message, true);
  }
};

function mark() {
  for (const row of rows()) row.setAttribute("aria-current", row.dataset.id === selected);
}

async function select(id) {
  selected = id ?? null;
  mark();
  rows()[place()]?.scrollIntoView({ block: "nearest" });
  await load("#item", `/item?id=${id ?? ""}`, true);
}

async function move(step) {
  const row = rows()[Math.max(place() + step, 0)];
  if (row) await select(row.dataset.id);
}

async function loadQueue() {
  await load("#queue", `/queue${location.search}`);
  mark();
}

// The open item never changes by itself, so a key always rules on what the reviewer is reading.
async function refresh() {
  let live = true;
  try {
    if (!busy) await Promise.all([loadQueue(), load("#topics", "/topics")]);
    if (!busy && !$("#ruling")) await select(rows()[0]?.dataset.id);
  } catch {
    live = false;
  }
  $("#connection").textContent = live ? "live" : "not connected";
  $("#connection").classList.toggle("failed", !live);
  setTimeout(refresh, REFRESH_MS);
}

async function send(id, ruling, details = {}) {
  const reviewer = $("#reviewer").value.trim() || "anonymous";
  const reply = await post("/decide", { id: decodeURIComponent(id), ruling, reviewer, ...details });
  const { items } = JSON.parse(reply);
  const undo = ruling === "undone" ? "" : " Press U to undo.";
  say(`${DONE[ruling]}: ${items} ${items === 1 ? "item" : "items"}.${undo}`);
  await loadQueue();
}

async function decide(ruling) {
  const form = $("#ruling");
  if (!form?.querySelector(`[value=${ruling}]`) || form.dataset.id !== selected) return;
  if (!form.reportValidity()) return;
  const { note, url } = form.elements;
  const link = url?.value || (ruling === "false" && url.dataset.cited) || null;
  const at = Math.max(place(), 0);
  await send(form.dataset.id, ruling, { note: note?.value, url: link });
  if (ruling !== "undone") decided.push(form.dataset.id);
  await select((rows()[at] ?? rows().at(-1))?.dataset.id);
}

async function undo() {
  if ($("#ruling [value=undone]")) return decide("undone");
  const id = decided.at(-1);
  if (!id) return say("There is nothing to undo.");
  await send(id, "undone").finally(() => decided.pop());
  await select(id);
}

// Keys pressed while a ruling is on its way would land on an item not yet seen.
async function exclusively(action) {
  if (busy) return;
  busy = true;
  await action().finally(() => (busy = false));
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  s: () => exclusively(() => decide("satire")),
  f: () => exclusively(() => decide("false")),
  c: () => exclusively(() => decide("clear")),
  u: () => exclusively(undo),
  n: () => $("[name=note]")?.focus(),
  l: () => $("[name=url]")?.focus(),
  t: () => $("#try input").select(),
  v: () => $(".tabs [aria-current=false]").click(),
};

document.addEventListener("keydown", reporting((event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input")) {
    if (key === "escape" || (key === "enter" && !event.target.closest("#try"))) event.target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (!(event.repeat && "sfcu".includes(key))) return KEYS[key]();
}));

document.addEventListener("click", reporting(({ target }) => {
  const row = target.closest(".row");
  const button = target.closest("#ruling button");
  if (row) return select(row.dataset.id);
  if (button) return exclusively(() => decide(button.value));
}));

$("#try").addEventListener("submit", reporting(async (event) => {
  event.preventDefault();
  $("#tried").innerHTML = await post("/classify", { text: $("#try input").value }, "text/html");
}));

$("#reviewer").value = localStorage.getItem("reviewer") ?? "";
$("#reviewer").addEventListener("input", ({ target }) => localStorage.setItem("reviewer", target.value));

refresh();
