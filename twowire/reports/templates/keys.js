// The keyboard. A key does the same wherever the focus is, unless one is typing, or has tabbed to a button.
function listenToKeys(actions) {
  const REPEATING = ["arrowdown", "arrowup", "arrowleft", "arrowright", "j", "k"];
  let usedPointer = false;
  document.addEventListener("pointerdown", () => { usedPointer = true; });
  document.addEventListener("click", event => event.detail && event.target.closest("button, summary, .timeline")?.blur());
  document.addEventListener("change", event => usedPointer && event.target.matches("select") && event.target.blur());

  document.addEventListener("keydown", event => {
    const key = event.key.toLowerCase(), { target } = event;
    usedPointer = false;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "enter" && target.matches("#listing input")) return;
    if (target.matches("input, select")) return ["enter", "escape"].includes(key) && target.blur();
    if (!actions[key] || (key === " " && target.matches("button, summary"))) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.includes(key)) actions[key](target.track ?? player.track ?? panel.track);
  });
}
