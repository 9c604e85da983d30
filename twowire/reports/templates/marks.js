// The analyst's marks, until the index has them. Each has the time at which it was `made`, and that time again once it
// is `saved` in a download. People and calls are stored by their ids, never by their names. Copies of a call share a mark.
const MARKS_NAME = kind === "search" ? "marks" : `${kind} marks`;
const MARK_WORDS = {
  search: { confirmed: "✓ Confirmed", rejected: "✕ Rejected" },
  accounts: { confirmed: "✓ The holder", rejected: "✕ Not the holder" },
  voices: { confirmed: "✓ This voice", rejected: "✕ Not this voice" },
}[kind];
const heardAt = (call, side) => `${call.audio}@${call.sides[side].at}`;
const isUnsaved = entry => entry.saved !== entry.made;

const marks = {
  all: {},
  history: [],

  keyOf: row => `${row.id ?? row.subject.id} ${row.call.audio}`,

  // A mark is dropped once the index has it or a later one. It is set aside while the name stands for another voice.
  load() {
    this.byKey = new Map(rows.map(row => [this.keyOf(row), row]));
    [this.all, this.elsewhere] = [{}, {}];
    for (const [key, entry] of Object.entries(storage.read(MARKS_NAME)).map(withTime)) {
      const ids = this.byKey.get(key)?.subject.ids, words = entry.voice.split(" ");
      if (ids?.length && !ids.some(id => id.split(" ").some(word => words.includes(word)))) this.elsewhere[key] = entry;
      else if (!(data.marked[key] >= entry.made)) this.all[key] = entry;
    }
  },

  // Another tab may have marked since, so every change starts from what is stored.
  change(action) {
    this.load();
    action();
    storage.write(MARKS_NAME, { ...this.elsewhere, ...this.all });
  },

  of(row) { return this.all[this.keyOf(row)]?.mark ?? row.kept; },
  entries() { return [...Object.values(this.all), ...listings.entries()]; },
  unsaved() { return this.entries().filter(isUnsaved).length; },

  // A slow clock must not make a mark seem older than the one that it replaces.
  set(row, mark) {
    const { subject, call, side, voice, kept } = row, key = this.keyOf(row);
    this.change(() => {
      const { saved = null, made: last = data.marked[key] ?? 0 } = this.all[key] ?? {};
      const made = Math.max(Date.now(), last + 1), others = this.comparedWith(row);
      this.all[key] = { mark, made, saved, at: call.sides[side].at, audio: call.audio, voice: subject.ids[voice] ?? "", others };
      if (saved === null && mark === kept) delete this.all[key];
    });
  },

  membersOf(subject) { return rowsOf(subject).filter(row => this.of(row) !== "rejected"); },

  comparedWith(row) {
    if (kind !== "voices") return row.beside ? heardAt(calls[row.beside[0]], row.beside[1]) : "";
    const others = this.membersOf(row.subject).filter(each => each.call.key !== row.call.key);
    return others.slice(0, data.othersInAMark).map(each => heardAt(each.call, each.side)).join(" ");
  },

  make(row, mark) {
    this.history.push({ row, mark, before: this.of(row) });
    this.set(row, mark);
  },

  // Returns the row whose mark was taken back.
  undo() {
    const last = this.history.pop();
    if (last) this.set(last.row, last.before);
    return last?.row;
  },

  save() {
    const quoted = cell => `"${(cell ?? "").replaceAll('"', '""')}"`;
    const line = (subject, file, id, { mark, at, made, audio, voice, others, name }) =>
      `${[quoted(subject), quoted(file), mark || "clear", at, new Date(made).toISOString(), audio, voice, id, others, quoted(name), data.index]}\n`;
    this.change(() => {
      const lines = Object.entries(this.all).map(([key, entry]) => {
        const [id] = key.split(" "), row = this.byKey.get(key);
        entry.saved = entry.made;
        return line((row?.subject ?? subjects.find(each => each?.id === id))?.cell, row?.call.cell, id, entry);
      });
      lines.push(...listings.save().map(entry => line("", "", "", entry)));
      if (!lines.length) return;
      const ours = ["time", "audio", "voice", "person", "others", "name", "index"].map(name => `twowire_${name}`);
      const sheet = new Blob([`${[SUBJECT.toLowerCase(), "file", "mark", "at", ...ours]}\n`, ...lines], { type: "text/csv" });
      html("a", { href: URL.createObjectURL(sheet), download: data.marksFile }).click();
    });
  },
};

// The pages of release 0.3 stored marks by name, and without their time.
function withTime([key, { cells, ...entry }]) {
  if (entry.made) return [key, entry];
  const subject = key.startsWith("[") && subjects.find(each => each?.name === JSON.parse(key)[0]);
  const made = entry.saved === entry.mark ? 1 : Date.now();
  return [key.startsWith("[") ? `${subject?.id} ${entry.audio}` : key, { ...entry, made, saved: entry.saved === null ? null : 1 }];
}

function markBadge(row) {
  const mark = marks.of(row), entry = marks.all[marks.keyOf(row)];
  const state = !entry ? "in the index" : isUnsaved(entry) ? "not saved" : "downloaded";
  const words = MARK_WORDS[mark] ?? (entry ? "Unmarked" : "");
  return words && html("span", { class: `badge mark ${mark} ${entry ? "pending" : ""}` }, html("b", {}, words), " ", html("small", {}, state));
}
