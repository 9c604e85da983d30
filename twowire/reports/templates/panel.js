// The chosen row: what twowire makes of it, its call, and the calls to compare it with.
const panel = { row: null, track: null, others: [] };

function verdict(row) {
  const { subject } = row, name = isolated(subject.title);
  if (kind === "voices") {
    const accounts = subject.accounts ? ` on ${plural(subject.accounts, "account")}` : "";
    return row.decision === "no" ? ["Taken out of ", name] : [name, `: ${plural(subject.calls, "call")}${accounts}`];
  }
  if (row.decision === "known") return ["A known call of ", name];
  if (row.decision === "listed") return ["A caller on your list rang about ", name];
  if (!row.words) return ["No other call to compare with on ", name];
  return [row.bySound ? `By sound, ${row.words.toLowerCase()} ` : `${row.words} `, kind === "search" ? "to be " : "to be the usual voice of ", name, ": ", html("span", { class: "percent" }, row.percent)];
}

function explanation(row) {
  if (row.decision === "known") return "twowire learnt the voice from this call, so it is not counted as a match.";
  if (["ambiguous", "doubtful"].includes(row.decision)) return "This holds only if the voice below is the person you want.";
  if (row.decision === "deferred") return "It is not among the likeliest alerts of its day.";
  if (kind === "accounts" && row.decision === "unsure" && !row.reason) return "The sound does not settle it. The percentage starts from nine callers in ten being the usual voice.";
  return sentence([row.listed && `on your list as ${row.listed.replaceAll(" | ", ", ")}`, row.reason].filter(Boolean).join(". "));
}

function command(summary, line) {
  return html("details", {}, html("summary", {}, summary), html("code", { class: "command" }, line));
}

// The command names the voice by a call and a time, since its number may change.
function aboutVoice(row) {
  const { subject } = row, [member] = [row, ...rowsOf(subject)].filter(each => each.decision !== "no");
  const accounts = new Set(marks.membersOf(subject).flatMap(each => each.call.cells[accountColumn]?.split(" | ") ?? []).filter(Boolean));
  const isUnlisted = !subject.listed && member;
  const voice = isUnlisted && shellWord(`${member.call.name.replace(/^-/, "./-")}@${member.call.sides[member.side].at}`);
  return [
    row.decision === "caller" && accounts.size > 0 && html("p", { class: "accounts" }, "Accounts: ", isolated([...accounts].sort(collator.compare).join(", "))),
    subject.listed && html("p", { class: "listed" }, "Already on your list, as ", html("b", {}, isolated(subject.listed)), "."),
    isUnlisted && row.decision === "caller" && listingForm(subject, () => choose(view.position)),
    isUnlisted && command("List it with a command", subject.command.replace("FILE@TIME", () => voice)),
  ];
}

// Returns a heading, and the call and the side of each recording under it.
function comparisons(row) {
  const { subject } = row, numbered = ([call, side]) => [calls[call], side];
  if (kind === "accounts") return [["The account's usual voice", row.beside ? [numbered(row.beside)] : []]];
  if (kind === "voices") {
    const other = marks.membersOf(subject).find(each => each.call.key !== row.call.key);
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
    (kind === "search" || row.beside) && command("Share this call with a colleague", `${row.subject.command} ${shellWord(file)}`));
}

function drawMarks() {
  const last = marks.history.at(-1), unsaved = marks.unsaved(), total = marks.entries().length;
  show($("#mark"), panel.row && markBadge(panel.row));
  $("#last").hidden = !last;
  if (last) show($("#last span"), `${MARK_WORDS[last.mark] ?? "Unmarked"}: `, isolated(last.row.call.name), " for ", isolated(last.row.subject.title));
  $("#save").disabled = !total;
  $("#save").classList.toggle("primary", unsaved > 0);
  $("#save").textContent = unsaved || !total ? "Save marks" : "Save again";
  $("#saved").textContent = unsaved ? `${unsaved.toLocaleString("en")} of ${plural(total, "mark")} not saved yet` : total ? `${plural(total, "mark")} downloaded, for the command below` : "";
  $("#forgetful").hidden = storage.works;
}
