// The chosen row: what twowire makes of it, its call, and the calls to compare it with.
const panel = { row: null, track: null, others: [] };

function verdict(row) {
  const { subject } = row, name = isolated(subject.title);
  if (kind === "voices") {
    const accounts = subject.accounts.size ? ` on ${plural(subject.accounts.size, "account")}` : "";
    return [name, row.decision === "caller" && `: ${plural(subject.keys.size, "call")}${accounts}`];
  }
  if (row.decision === "known") return ["A known call of ", name];
  if (row.decision === "listed") return ["A caller on your list rang about ", name];
  if (row.kept) return [`You ${row.kept} this call for `, name];
  return [`${row.words} `, kind === "search" ? "to be " : "to be the usual voice of ", name, ": ", html("span", { class: "percent" }, row.percent)];
}

function explanation(row) {
  if (row.decision === "known") return "twowire learnt the voice from this call, so it is not counted as a match.";
  if (["ambiguous", "doubtful"].includes(row.decision)) return "This holds only if the voice below is the person you want.";
  if (kind === "accounts" && row.decision === "unsure" && !row.reason) return "The sound does not settle it. The percentage starts from nine callers in ten being the usual voice.";
  return sentence([row.listed && `on your list as ${row.listed.replaceAll(" | ", ", ")}`, row.reason].filter(Boolean).join(". "));
}

function command(summary, line, isOpen = false) {
  return html("details", isOpen ? { open: "" } : {}, html("summary", {}, summary), html("code", { class: "command" }, line));
}

function aboutVoice({ subject }) {
  return [
    subject.accounts.size > 0 && html("p", { class: "accounts" }, "Accounts: ", isolated([...subject.accounts].sort(collator.compare).join(", "))),
    subject.listed
      ? html("p", { class: "listed" }, "Already on your list, as ", html("b", {}, isolated(subject.listed)), ".")
      : command("Not on your list. To list this voice, run:", subject.command, true),
  ];
}

// Returns a heading, and the call and the side of each recording under it.
function comparisons(row) {
  const { subject } = row, numbered = ([call, side]) => [calls[call], side];
  if (kind === "accounts") return [["The account's usual voice", row.beside ? [numbered(row.beside)] : []]];
  if (kind === "voices") {
    const other = rowsOf(subject).find(each => each.call.key !== row.call.key);
    return [["Another call with this voice", other ? [[other.call, other.side]] : []]];
  }
  const voices = subject.voices.map((sides, at) => [
    subject.voices.length > 1 ? `Possible voice ${at + 1} of ${subject.title}` : `Known calls of ${subject.title}`,
    sides.map(numbered).sort(([a], [b]) => (a.key === row.call?.key) - (b.key === row.call?.key)),
  ]);
  return [...voices.splice(row.voice, 1), ...voices];
}

function drawComparisons(row) {
  panel.others = [];
  const parts = comparisons(row).flatMap(([heading, sides]) => {
    const tracks = sides.map(([call, side]) => new Track(call, side, "", panel.others.length ? "" : "E"));
    panel.others.push(...tracks);
    return [html("h2", {}, isolated(heading)), ...tracks.map(track => track.node)];
  });
  const leftOut = row.subject.leftOut.map(([name, why]) => html("li", {}, isolated(name), `: ${why}`));
  show($("#known"), ...parts, leftOut.length && html("h3", {}, "Given, but not used"), leftOut.length && html("ul", { id: "left-out" }, ...leftOut));
}

function playBoth() {
  const [other] = panel.others;
  panel.track?.playVoice(() => other?.playVoice());
}

function drawPanel(row, subject) {
  if (row && row === panel.row) return;
  player.stop();
  Object.assign(panel, { row, track: row && new Track(row.call, row.side, "This call", "V", "Space"), others: [] });
  $("aside").scrollTop = 0;
  $("#chosen").hidden = !row;
  if (!row) return kind === "search" && subject ? drawComparisons({ subject, voice: 0 }) : show($("#known"));
  const facts = columns.map(({ title }, at) => row.call.cells[at] && html("span", {}, isolated(title), ": ", isolated(row.call.cells[at])));
  show($("#verdict"), html("h2", {}, kind !== "voices" && decisionBadge(row), " ", ...verdict(row)), html("p", { class: "facts" }, explanation(row)));
  show($("#call"), panel.track.node, legend(kind === "search" ? "The voice in question" : "The caller"), html("p", { class: "facts cells" }, ...facts));
  drawComparisons(row);
  const file = row.call.name.replace(/^-/, "./-");
  show(
    $("#more"),
    ...kind === "voices" ? aboutVoice(row) : [standing(row)],
    kind === "search" && command("Share this hit with a colleague", `${row.subject.command} ${shellWord(file)}`));
}

function drawMarks() {
  if (kind !== "search") return;
  const last = marks.history.at(-1), unsaved = marks.unsaved(), total = Object.keys(marks.all).length;
  show($("#mark"), panel.row && markBadge(panel.row));
  $("#last").hidden = !last;
  if (last) show($("#last span"), `${{ confirmed: "✓ Confirmed", rejected: "✕ Rejected", "": "Unmarked" }[last.mark]} `, isolated(last.row.call.name), " for ", isolated(last.row.subject.title));
  $("#save").disabled = !total;
  $("#save").classList.toggle("primary", unsaved > 0);
  $("#save").textContent = unsaved || !total ? "Save marks" : "Save again";
  $("#saved").textContent = unsaved ? `${unsaved.toLocaleString("en")} of ${plural(total, "mark")} not saved yet` : total ? `${plural(total, "mark")} saved` : "";
  $("#forgetful").hidden = storage.works;
}
