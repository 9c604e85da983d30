// The analyst's marks. Each is stored with what the index said when it was made (`kept`), and the mark that was last
// `saved`. People and calls are stored by their ids, never by their names. Copies of a call share a mark.
const marks = {
  all: {},
  history: [],

  keyOf: row => `${row.subject.id} ${row.call.audio}`,

  // A mark is stale if the name now stands for another voice, if the index has since been told otherwise, or if it is
  // saved and its call has left the page.
  load() {
    const byKey = this.byKey = new Map(rows.map(row => [this.keyOf(row), row]));
    this.all = storage.read("marks");
    for (const [key, { cells, ...entry }] of Object.entries(this.all).filter(([key]) => key.startsWith("["))) { // of release 0.3
      const subject = subjects.find(each => each?.name === JSON.parse(key)[0]);
      if (subject) this.all[`${subject.id} ${entry.audio}`] = entry;
      delete this.all[key];
    }
    this.elsewhere = {};
    for (const [key, entry] of Object.entries(this.all)) {
      const row = byKey.get(key), words = entry.voice.split(" ");
      if (row && !row.subject.ids.some(id => id.split(" ").some(word => words.includes(word)))) {
        this.elsewhere[key] = entry;
        delete this.all[key];
      } else if (entry.saved === entry.mark && (!row || ![entry.kept, entry.mark].includes(row.kept))) {
        delete this.all[key];
      } else if (row?.kept === entry.mark && row.kept !== entry.kept) { // the index has been given it
        Object.assign(entry, { saved: entry.mark, kept: entry.mark });
      }
    }
  },

  // Another tab may have marked since, so every change starts from what is stored.
  change(action) {
    this.load();
    action();
    storage.write("marks", { ...this.elsewhere, ...this.all });
  },

  of(row) { return this.all[this.keyOf(row)]?.mark ?? row.kept; },
  isUnsaved(row) { return isUnsaved(this.all[this.keyOf(row)]); },
  unsaved() { return Object.values(this.all).filter(isUnsaved).length; },

  set(row, mark) {
    const { subject, call, side, voice, kept } = row, key = this.keyOf(row);
    this.change(() => {
      const saved = this.all[key]?.saved ?? null;
      this.all[key] = { mark, saved, kept, at: call.sides[side].at, audio: call.audio, voice: subject.ids[voice] };
      if (saved === null && mark === kept) delete this.all[key];
    });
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
    const quoted = cell => `"${cell.replaceAll('"', '""')}"`;
    this.change(() => {
      const lines = Object.entries(this.all).map(([key, entry]) => {
        const [id] = key.split(" "), names = [subjects.find(each => each?.id === id)?.cell, this.byKey.get(key)?.call.cell];
        entry.saved = entry.mark;
        return `${[...names.map(name => quoted(name ?? "")), entry.mark || "clear", entry.at, entry.audio, entry.voice, id]}\n`;
      });
      if (!lines.length) return;
      const sheet = new Blob(["person,file,mark,at,twowire_audio,twowire_voice,twowire_person\n", ...lines], { type: "text/csv" });
      html("a", { href: URL.createObjectURL(sheet), download: data.marksFile }).click();
    });
  },
};

function isUnsaved(entry) {
  return Boolean(entry) && entry.saved !== entry.mark;
}

function markBadge(row) {
  const mark = marks.of(row), unsaved = marks.isUnsaved(row);
  const words = { confirmed: "✓ Confirmed", rejected: "✕ Rejected", "": unsaved ? "Unmarked" : "" }[mark];
  return words && html("span", { class: `badge mark ${mark} ${unsaved ? "unsaved" : ""}` }, words, unsaved && html("small", {}, " not saved"));
}
