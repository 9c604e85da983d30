// A call's card: who speaks when, and buttons that play one voice or the whole call.
const STEP_SECONDS = 5;

function whyUnplayable(call) {
  if (!call.address) return "This file has been moved, changed or deleted since it was indexed.";
  if (!call.address.startsWith("file:")) return "The folder report_audio is missing. Keep it beside this page.";
  return call.wanted
    ? "This call was not copied beside the page. Run the step again with a larger --audio-hours."
    : "Only the calls that are worth a listen are copied beside the page. Open this file in your own player.";
}

function legend(voice) {
  const entry = (name, words) => html("span", {}, html("i", { class: name }), words);
  return html(
    "p", { class: "legend" }, entry("own", voice), entry("other", "Other speakers"),
    entry("recorded", "Greeting or music, skipped"), html("span", {}, "Click a timeline to play from there."));
}

class Track {
  constructor(call, number, title, voiceKey = "", callKey = "") {
    Object.assign(this, { call, side: call.sides[number], seconds: 0 });
    this.voiceButton = button("", () => this.toggleVoice(), { class: "voice", title: voiceKey && `Key: ${voiceKey}` });
    this.callButton = button("", () => this.toggleCall(), { class: "whole", title: callKey && `Key: ${callKey}` });
    this.time = html("span", { class: "time" });
    this.trouble = html("p", { class: "warning", role: "alert", hidden: "" }, whyUnplayable(call));
    this.node = html(
      "article", {},
      html("h3", {}, title && `${title}: `, isolated(call.name)),
      this.drawTimeline(),
      html("div", { class: "actions" }, this.voiceButton, this.callButton, this.time),
      this.trouble,
      call.problem && html("p", { class: "warning" }, sentence(call.problem)));
    this.update();
  }

  drawTimeline() {
    const { call, side } = this;
    const bars = (spans, name, y, height) => spans.map(([start, end]) =>
      svg("rect", { class: name, x: start, y, width: end - start, height }));
    this.cursor = svg("line", { y2: 10 });
    this.timeline = html(
      "div", { class: "timeline", role: "slider", tabindex: 0, "aria-label": `Place in ${call.name}`, "aria-valuemin": 0, "aria-valuemax": call.seconds },
      svg(
        "svg", { viewBox: `0 0 ${call.seconds} 10`, preserveAspectRatio: "none" },
        ...bars(call.recorded, "recorded", 0, 10),
        ...call.sides.flatMap(each => each === side ? bars(each.turns, "own", 0, 6) : bars(each.turns, "other", 6.5, 3.5)),
        this.cursor));
    const secondAt = event => {
      const box = this.timeline.getBoundingClientRect();
      return call.seconds * (event.clientX - box.left) / box.width;
    };
    return Object.assign(this.timeline, {
      track: this,
      onclick: event => this.playFrom(secondAt(event)),
      onpointermove: event => { this.timeline.title = `Play from ${clock(Math.max(secondAt(event), 0))}`; },
    });
  }

  playFrom(seconds, whenDone = null) {
    this.seconds = Math.max(0, Math.min(seconds, this.call.seconds - 0.5)); // a browser may fail at the very end
    this.trouble.hidden = true;
    player.play(this, false, this.seconds, whenDone);
  }

  toggleCall() {
    if (player.isPlaying(this, false)) player.stop();
    else this.playFrom(this.seconds < this.call.seconds - 1 ? this.seconds : 0);
  }

  // Without a clip, the call is played from the voice's longest turn.
  playVoice(whenDone = null) {
    if (this.side.clip) player.play(this, true, 0, whenDone);
    else this.playFrom(this.side.turns.findLast(([start]) => start <= this.side.at)?.[0] ?? 0, whenDone);
  }

  toggleVoice() {
    if (player.isPlaying(this, Boolean(this.side.clip))) player.stop(); else this.playVoice();
  }

  skip(steps) { this.playFrom(this.now() + steps * STEP_SECONDS); }

  now() { return player.track === this ? player.position() : this.seconds; }

  fail() { this.trouble.hidden = false; }

  // A clip does not move the place from which the whole call goes on.
  update() {
    const now = this.now();
    if (!player.isClip) this.seconds = now;
    this.voiceButton.textContent = player.isPlaying(this, true) ? "■ Stop" : "▶ This voice";
    this.callButton.textContent = player.isPlaying(this, false) ? "■ Stop" : "▶ Whole call";
    this.time.textContent = `${clock(now)} of ${clock(this.call.seconds)} · speaks for ${this.side.seconds} s`;
    fill(this.cursor, { x1: now, x2: now });
    fill(this.timeline, { "aria-valuenow": Math.round(now), "aria-valuetext": clock(now) });
  }
}
