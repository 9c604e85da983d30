// Where the analyst is in the list, and what each control does.
const DOUBLE_CLICK_MS = 500;
const view = { listed: [], position: 0, order: null };

function choose(at) {
  view.position = Math.max(0, Math.min(at, view.listed.length - 1));
  const row = view.listed[view.position];
  drawRows(view, choose);
  revealChosenRow();
  drawPanel(row, subjects.find(each => each?.id === form.subject.value) ?? subjects[0]);
  const { text, conditions, ...menus } = readFilters(), { edition } = data;
  storage.write("view", { edition, menus, order: view.order, row: row ? rowId(row) : null, at: view.position });
  history.replaceState({ edition, text, conditions, listings: listings.all }, ""); // what was typed may name a customer, so it goes with the tab
  drawMarks();
}

// If the other filters fit only rows that Show hides, those are listed.
function relist({ row = null, at = 0 } = {}) {
  const filters = readFilters(), ordered = sorted(view.order), narrow = ordered.filter(passes(filters));
  view.listed = narrow.length ? narrow : ordered.filter(passes({ ...filters, view: "" }));
  $("#widened").hidden = view.listed.length === narrow.length;
  const found = row !== null ? view.listed.findIndex(each => rowId(each) === row) : -1;
  choose(found < 0 ? at : found);
}

function sortBy(field) {
  view.order = { field, sign: view.order?.field === field ? -view.order.sign : fields[field].highFirst ? -1 : 1 };
  relist();
}

function mark(word) {
  if (!panel.row) return;
  marks.make(panel.row, word);
  choose(view.position + Boolean(word));
}

function undo() {
  const row = marks.undo();
  if (row && view.listed.includes(row)) choose(view.listed.indexOf(row));
  else if (row) relist({ row: rowId(row), at: view.position });
}

function save() {
  marks.save();
  choose(view.position);
}

// A mark moves on to the next call, so the second half of a double click would mark one that nobody has heard.
let lastClick = -Infinity;
const markOnce = word => event => {
  if (event.detail > 1 || (event.detail && event.timeStamp - lastClick < DOUBLE_CLICK_MS && event.pointerType === "touch")) return;
  lastClick = event.timeStamp;
  mark(word);
};

const down = () => choose(view.position + 1), up = () => choose(view.position - 1);
const clicks = {
  "previous": () => choose(view.position - view.position % PAGE - PAGE),
  "next": () => choose(view.position - view.position % PAGE + PAGE),
  "up": up, "down": down, "both": playBoth, "undo": undo, "save": save,
  "confirm": markOnce("confirmed"), "reject": markOnce("rejected"), "unmark": markOnce(""),
  "add-condition": () => addCondition().focus(),
};
for (const [id, action] of Object.entries(clicks)) document.getElementById(id)?.addEventListener("click", action);
listenToKeys({
  "arrowdown": down, "j": down, "arrowup": up, "k": up,
  "arrowleft": track => track?.skip(-1), "arrowright": track => track?.skip(1),
  " ": track => player.audio.paused ? track?.toggleCall() : player.stop(), "escape": () => player.stop(),
  "v": () => panel.track?.toggleVoice(), "e": () => panel.others[0]?.toggleVoice(), "b": playBoth,
  "c": () => mark("confirmed"), "r": () => mark("rejected"), "u": () => mark(""), "z": undo, "s": save,
  "/": () => form.text.focus(),
});
$("#filters").oninput = () => relist();
$("#filters").onsubmit = event => event.preventDefault();
window.addEventListener("storage", ({ key }) => {
  if (!key?.endsWith(" marks")) return;
  marks.load();
  drawRows(view, choose);
  drawMarks();
});
window.addEventListener("beforeunload", event => (storage.works ? listings.entries().some(isUnsaved) : marks.unsaved()) && event.preventDefault());

// The filters of an earlier search in this folder could hide this one's hits, so they are not brought back.
const stored = storage.read("view"), earlier = stored.edition === data.edition ? stored : {};
marks.change(() => {});
view.order = earlier.order;
setFilters({ ...earlier.menus, ...history.state?.edition === data.edition ? history.state : {} });
drawHeadings(sortBy);
relist(earlier);
$("#unscored ul")?.append(...data.unsearched.map(([name, why]) => html("li", {}, isolated(name), `: ${why}`)));
