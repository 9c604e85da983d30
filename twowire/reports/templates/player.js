// The page's one audio element, so that two things never play at once. A track is a call's card: see `timeline.js`.
const PAUSE_IN_A_CLIP = 0.2; // seconds, as in reports/playback.py
const isServed = location.protocol !== "file:";

const player = {
  audio: $("#player"),
  track: null,
  isClip: false,
  turn: 0, // counts requests, so that a slow download cannot start after a later one
  fetched: { address: "", url: "" },

  isPlaying(track, isClip) { return this.track === track && this.isClip === isClip && !this.audio.paused; },

  stop() {
    this.turn += 1;
    this.audio.pause();
    const { track } = this;
    this.track = this.whenDone = null;
    track?.update();
  },

  // A simple server cannot send a part of a file, so that a browser cannot seek in it. A downloaded copy seeks.
  async locate({ address }) {
    if (!address || (isServed && address.startsWith("file:"))) throw new Error("there is no copy");
    if (!isServed) return address;
    if (this.fetched.address !== address) {
      const response = await fetch(address);
      if (!response.ok) throw new Error(response.statusText);
      const url = URL.createObjectURL(await response.blob());
      URL.revokeObjectURL(this.fetched.url);
      this.fetched = { address, url };
    }
    return this.fetched.url;
  },

  async play(track, isClip, seconds, whenDone = null) {
    this.stop();
    const { audio, turn } = this;
    try {
      const source = isClip ? `data:audio/mpeg;base64,${track.side.clip}` : await this.locate(track.call);
      if (turn !== this.turn) return;
      if (audio.getAttribute("src") !== source || audio.error || !audio.readyState) {
        await new Promise((onloadedmetadata, onerror) => Object.assign(audio, { onloadedmetadata, onerror, src: source }));
      }
      if (turn !== this.turn) return;
      Object.assign(this, { track, isClip, whenDone });
      audio.currentTime = seconds;
      await audio.play();
    } catch (error) {
      if (turn === this.turn && error.name !== "AbortError") track.fail();
    }
  },

  // The second of the call that is being heard. A clip joins stretches from all over it.
  position() {
    let time = this.audio.currentTime;
    if (!this.isClip) return time;
    for (const [start, end] of this.track.side.spans) {
      if (time <= end - start + PAUSE_IN_A_CLIP) return Math.min(start + time, end);
      time -= end - start + PAUSE_IN_A_CLIP;
    }
    return this.track.side.spans.at(-1)[1];
  },
};

for (const event of ["timeupdate", "play", "pause"]) player.audio.addEventListener(event, () => player.track?.update());
player.audio.addEventListener("ended", () => {
  const { whenDone } = player;
  player.stop();
  whenDone?.();
});
