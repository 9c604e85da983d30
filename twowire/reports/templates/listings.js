// Voices that are to be listed under a name. A name is kept only with the tab, where it cannot outlast a forgetting.
const listings = {
  all: history.state?.edition === data.edition ? history.state.listings ?? {} : {},

  entries() { return Object.values(this.all); },

  set(subject, name) {
    if (name) this.all[subject.id] = { mark: "listed", name, made: Date.now(), saved: null };
    else delete this.all[subject.id];
  },

  // Each names the calls of its voice that are not rejected by now. The apostrophe keeps a name from being a formula.
  save() {
    return Object.entries(this.all).flatMap(([id, entry]) => {
      entry.saved = entry.made;
      const [first, ...others] = marks.membersOf(subjects.find(each => each?.id === id)).map(row => heardAt(row.call, row.side));
      const [audio, at] = first?.split("@") ?? [], name = entry.name.replace(/^(?=[=+\-@'])|(?<=;)(?=\s*[=+\-@"])/g, "'");
      return first ? [{ ...entry, name, audio, at, others: others.join(" ") }] : [];
    });
  },
};

function listingForm(subject, whenChanged) {
  const input = html("input", { "aria-label": "Name for this voice", placeholder: "A name", value: listings.all[subject.id]?.name ?? "" });
  const state = html("span", { class: "facts", role: "status" });
  const tell = () => { state.textContent = listings.all[subject.id] ? "It is listed once you hand in your marks." : ""; };
  const onsubmit = event => {
    event.preventDefault();
    listings.set(subject, input.value.trim());
    input.blur();
    tell();
    whenChanged();
  };
  tell();
  return html("form", { id: "listing", onsubmit }, input, html("button", {}, "List this voice"), state);
}
