// The list. Only one page of rows is in the document at a time. Its first columns stay in view while the rest scroll.
const PAGE = 100;
const decisionBadge = row => html("span", { class: `badge ${row.bySound || row.decision}` }, DECISIONS[row.bySound || row.decision]);
const text = of => ({ key: of, cell: of });
const number = (of, cell = row => String(of(row))) => ({ key: of, cell, isNumber: true, highFirst: true });

const fields = [
  (kind !== "search" || subjects.length > 1) && { title: SUBJECT, name: "subject", ...text(row => row.subject.title) },
  { title: "File", name: "file", ...text(row => row.call.name), cell: row => isolated(row.call.name) },
  kind !== "voices" && {
    title: kind === "search" ? "Is it them?" : "Usual voice?", name: "decision", highFirst: true,
    key: row => row.probability, cell: row => html("span", {}, decisionBadge(row), " ", row.percent, kind === "accounts" && row.percent && " same"),
  },
  { title: "Your mark", name: "marks", key: row => marks.of(row), cell: markBadge },
  ...kind === "voices" ? [
    { title: "Calls", ...number(row => row.subject.calls) },
    accountColumn >= 0 && { title: "Accounts", ...number(row => row.subject.accounts) },
    { title: "Listed as", ...text(row => row.subject.listed) },
  ] : [],
  { title: "Score", ...number(row => row.score, row => row.score.toFixed(1)) },
  ...[...columns.keys()].sort((a, b) => (b === accountColumn) - (a === accountColumn)).map(at => (kind !== "accounts" || at !== accountColumn) && {
    title: columns[at].title, isNumber: columns[at].kind === "number", cell: row => row.call.cells[at],
    key: row => columns[at].kind === "text" ? row.call.cells[at] : row.call.keys[at],
  }),
].filter(Boolean);

// `order` is the number of a field and 1 or -1, or else nothing for the best first. Empty cells always come last.
function sorted(order) {
  if (!fields[order?.field]) return rows;
  const isEmpty = key => (key ?? "") === "";
  const compare = (a, b) => isEmpty(a) - isEmpty(b) || order.sign * (typeof a === "string" ? collator.compare(a, b) : a - b) || 0;
  return rows.map(row => [fields[order.field].key(row), row]).sort(([a], [b]) => compare(a, b)).map(([, row]) => row);
}

const classesOf = field => `${field.name ?? ""} ${field.isNumber ? "number" : ""}`;

// The columns that stay in view need a fixed width, which is that of their longest text, up to a limit.
function fitWidths(page) {
  const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: getComputedStyle($("table")).font });
  for (const { name, title, key } of fields.filter(field => ["subject", "file"].includes(field.name))) {
    const longest = page.map(key).reduce((a, b) => b.length > a.length ? b : a, `${title} ▲`);
    $("table").style.setProperty(`--${name}-text`, `${Math.ceil(pen.measureText(longest).width) + 22}px`);
  }
}

function drawHeadings(onSort) {
  show($("thead tr"), ...fields.map((field, at) =>
    html("th", { scope: "col", class: classesOf(field) }, button(field.title, () => onSort(at)))));
}

function drawRows({ listed, position, order }, onChoose) {
  const first = position - position % PAGE, page = listed.slice(first, first + PAGE);
  fitWidths(page);
  document.querySelectorAll("th").forEach((heading, at) =>
    fill(heading, { "aria-sort": at !== order?.field ? "none" : order.sign > 0 ? "ascending" : "descending" }));
  show($("tbody"), ...page.map((row, at) => html(
    "tr", { "aria-selected": first + at === position, onclick: () => onChoose(first + at) },
    ...fields.map(field => {
      const cell = html("td", { class: classesOf(field) }, field.cell(row));
      return fill(cell, { title: cell.textContent });
    }))));
  $("#range").textContent = page.length ? `${first + 1} to ${first + page.length} of ${plural(listed.length, "row")}` : "No row fits these filters.";
  $("#previous").disabled = first === 0;
  $("#next").disabled = first + PAGE >= listed.length;
  $("#previous").hidden = $("#next").hidden = listed.length <= PAGE;
}

// Only the list is scrolled, so that on a phone the page stays where it is.
function revealChosenRow() {
  const box = $(".scroll"), row = $("tr[aria-selected=true]");
  if (!row) return;
  const latest = row.offsetTop - $("thead").offsetHeight, earliest = row.offsetTop + row.offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, earliest), latest);
}
