// Which rows are listed. The form's values are one plain object, so that they can be stored.
const SUGGESTIONS = 200;
const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
const folded = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[øłđðıßæœ]/g, letter => LETTERS[letter]).trim();
const collator = new Intl.Collator(undefined, { numeric: true });
const form = $("#filters").elements;

// A date that is typed stands for its whole day. Keys are the times of the machine that searched, read as UTC.
const bound = (column, value, end) => column.kind === "date" ? new Date(`${value}T${end}Z`) / 1000 : Number(value);
const TESTS = {
  "is": (call, at, value) => call.cells[at].split(" | ").map(folded).includes(folded(value)) || hasValue(call, at, value),
  "is not": (...words) => !TESTS.is(...words),
  "contains": (call, at, value) => folded(call.cells[at]).includes(folded(value)),
  "from": (call, at, value) => call.keys[at] !== null && call.keys[at] >= bound(columns[at], value, "00:00"),
  "up to": (call, at, value) => call.keys[at] !== null && call.keys[at] <= bound(columns[at], value, "23:59:59.999"),
};
// An id with leading zeros, or with more digits than a number holds, is not an amount.
function hasValue(call, at, value) {
  const { kind } = columns[at];
  if (kind === "date") return /^\d{4}-\d\d-\d\d$/.test(value) && TESTS.from(call, at, value) && TESTS["up to"](call, at, value);
  const isId = /^0\d|\d{16}/.test(value) || /^0\d/.test(call.cells[at]);
  return kind === "number" && !isId && call.keys[at] === Number(value.replace(/,(?=\d\d?$)/, ".").replaceAll(",", ""));
}
const RANGES = ["from", "up to"];

function offer(select, choices, chosen) {
  show(select, ...choices.map(([text, value = text]) => new Option(text, value)));
  if (choices.some(([text, value = text]) => value === chosen)) select.value = chosen;
}

function addCondition({ column, test, value } = {}) {
  const [columnMenu, testMenu] = ["Column", "Test"].map(label => html("select", { "aria-label": label }));
  const input = html("input", { "aria-label": "Value", list: "values", autocomplete: "off" });
  const node = html("div", { class: "condition" }, columnMenu, testMenu, input);
  const adapt = chosen => {
    const { kind } = columns[columnMenu.selectedIndex];
    offer(testMenu, Object.keys(TESTS).filter(name => kind !== "text" || !RANGES.includes(name)).map(name => [name]), chosen);
    fill(input, { type: RANGES.includes(testMenu.value) ? kind : "text", step: "any" });
  };
  offer(columnMenu, columns.map(({ title }) => [title]), column);
  adapt(test);
  input.value = value ?? "";
  columnMenu.oninput = testMenu.oninput = () => adapt(testMenu.value);
  input.onfocus = () => {
    const values = new Set(rows.map(row => row.call.cells[columnMenu.selectedIndex]));
    show($("#values"), ...[...values].slice(0, SUGGESTIONS).sort(collator.compare).map(each => new Option(each)));
  };
  const remove = () => { node.remove(); $("#filters").dispatchEvent(new Event("input")); };
  node.append(button("✕", remove, { "aria-label": "Remove this condition" }));
  $("#conditions").append(node);
  return columnMenu;
}

function readFilters() {
  const conditions = [...$("#conditions").children].map(({ children: [column, test, input] }) =>
    ({ column: column.value, test: test.value, value: input.value }));
  return { subject: form.subject.value, view: form.view.value, mark: form.mark.value, text: form.text.value, conditions };
}

function setFilters({ subject, view, mark, text = "", conditions = [] } = {}) {
  const views = Object.keys(VIEWS).filter(name => rows.some(row => VIEWS[name].includes(row.decision)));
  offer(form.subject, [["All", ""], ...subjects.filter(Boolean).map(each => [each.title, each.id])], subject);
  offer(form.view, [...views.map(name => [name]), ["Everything", ""]], view);
  offer(form.mark, [["Any", ""], ["Not marked yet", "none"], ...Object.entries(MARK_WORDS).map(([word, text]) => [text.slice(2), word])], mark);
  form.text.value = text;
  conditions.forEach(addCondition);
}

function passes({ subject, view, mark, text, conditions }) {
  const wanted = folded(text), given = conditions.filter(({ value }) => value.trim());
  const textOf = row => row.text ??= folded([row.subject.title, row.subject.listed, row.call.name, ...row.call.cells].join("\n"));
  return row => (!subject || row.subject.id === subject)
    && (!view || VIEWS[view].includes(row.decision))
    && (!mark || (marks.of(row) || "none") === mark)
    && (!wanted || textOf(row).includes(wanted))
    && given.every(({ column, test, value }) => TESTS[test](row.call, columns.findIndex(each => each.title === column), value));
}
