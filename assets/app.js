// What the pages need and Streamlit has no setting for. pages/shared/browser.py loads and calls it.

import "./classroom.js";

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PX = 12;
let press = null;
let actedOn = null;

// A double click on a button is one click. By the second, the page may have been redrawn with
// something else under the pointer. A lesson's buttons are meant to be pressed again and again.
const isRepeat = (event) =>
  press !== null &&
  Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < SAME_SPOT_PX &&
  (event.detail > 1 || event.timeStamp - press.timeStamp < DOUBLE_CLICK_MS);
const ignoreRepeat = (event) => {
  if (!event.isTrusted) return;
  if (isRepeat(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "click") {
    const acts = event.target.closest(".stButton, .stFormSubmitButton, [role=menuitem]");
    press = acts && !location.pathname.endsWith("/classroom") ? event : null;
  }
};
for (const type of ["pointerdown", "pointerup", "mousedown", "click"]) {
  window.addEventListener(type, ignoreRepeat, true);
}

// An error that answers something the visitor did is brought into view.
for (const type of ["click", "change", "drop", "keydown"]) {
  window.addEventListener(type, () => (actedOn = location.pathname), true);
}
let known = new Set();
new MutationObserver(() => {
  const errors = [...document.querySelectorAll('[data-testid="stAlertContentError"]')];
  const fresh = errors.find((error) => !known.has(error.textContent));
  known = new Set(errors.map((error) => error.textContent));
  if (fresh && actedOn === location.pathname) fresh.scrollIntoView({ block: "nearest" });
}).observe(document.body, { childList: true, characterData: true, subtree: true });

// Back goes to the page, study or lesson before. Streamlit would make a stop of every change to the
// address, such as a painted square, and would leave a new lesson scrolled as the last one was.
const push = history.pushState.bind(history);
history.pushState = (state, title, address) => {
  const [from, to] = [new URL(location.href), new URL(address, location.href)];
  const [lessons, studies] = ["lesson", "study"].map((key) =>
    [from, to].map((url) => url.searchParams.get(key)),
  );
  const otherStudy = studies.every(Boolean) && studies[0] !== studies[1];
  if (from.pathname === to.pathname && lessons[0] === lessons[1] && !otherStudy) {
    history.replaceState(state, title, address);
  } else {
    push(state, title, address);
    document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  }
};

const asked = new Set();
let lastSave = Promise.resolve();

/** Fetch a download and save it. It is read to its end, so it never holds a connection open. */
export async function save(address, name) {
  if (asked.has(address)) return; // Streamlit runs a script again whenever it redraws it
  asked.add(address);
  const waiting = notice(`Making ${name}…`, "status");
  try {
    const response = await fetch(address);
    if (!response.ok) {
      const ours = response.headers.get("content-type")?.startsWith("text/plain");
      const cause = ours ? await response.text() : "The server did not answer. Try again.";
      notice(`${name} was not saved. ${cause}`, "alert");
      return;
    }
    const href = URL.createObjectURL(await response.blob());
    // Chromium drops the eleventh download of a second without a word, so they take turns.
    await (lastSave = lastSave.then(() => new Promise((resolve) => setTimeout(resolve, 150))));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 600_000);
  } catch {
    notice(`${name} was not saved, because the connection broke. Try again.`, "alert");
  } finally {
    waiting.remove();
  }
}

export function leaveFor(address) {
  location.assign(address);
}

// Streamlit's file picker shows only the number of a refusal.
new PerformanceObserver((requests) => {
  if (requests.getEntries().some((request) => request.responseStatus === 507)) {
    notice(
      "That file was not uploaded: the server holds as many uploads in memory as it may. Remove " +
        "it from the picker and add it again in a few minutes. If that fails too, ask whoever " +
        "runs this server to raise DISTRICTLENS_UPLOAD_MEMORY_MB.",
      "alert",
    );
  }
}).observe({ type: "resource" });

function notice(text, role) {
  const line = Object.assign(document.createElement("div"), { textContent: text, role });
  if (role === "alert") {
    const close = { textContent: "Close", onclick: () => line.remove() };
    line.append(Object.assign(document.createElement("button"), close));
  }
  const board =
    document.getElementById("notices") ??
    Object.assign(document.createElement("div"), { id: "notices" });
  // While a dialog is open, nothing outside it can be clicked.
  (document.querySelector(".stDialog [role=dialog]") ?? document.body).append(board);
  return board.appendChild(line);
}
