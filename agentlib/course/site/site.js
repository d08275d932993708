// Turns each trace, a plain list of cards, into one that is walked a step at a time.
for (const trace of document.querySelectorAll(".agentlib-trace")) {
  const parts = [...trace.children];
  const steps = parts.filter((part) => part.classList.contains("agentlib-step"));
  const first = trace.classList.contains("played") ? 0 : 1; // a stepper opens on its goal
  if (steps.length <= first) continue;
  const ending = parts.slice(parts.indexOf(steps.at(-1)) + 1);
  let position = first;

  const go = (move) => {
    show(move.to());
    // Once the buttons are at the top they stick, and stay under the pointer as the cards pile up.
    if (trace.getBoundingClientRect().top > 0) controls.scrollIntoView();
    const step = steps[position - 1] ?? trace;
    step.scrollIntoView({ block: "nearest" });
    step.firstElementChild.scrollIntoView({ block: "nearest" }); // the card, if not all of it fits
  };
  const controls = document.createElement("div");
  controls.className = "stepping";
  controls.setAttribute("role", "group");
  controls.setAttribute("aria-label", "Step through this run; the arrow keys work too");
  const moves = [
    { label: "Reset", key: "Home", to: () => first },
    { label: "Back", key: "ArrowLeft", to: () => Math.max(position - 1, first) },
    { label: "Next step", key: "ArrowRight", to: () => Math.min(position + 1, steps.length) },
    { label: "To the end", key: "End", to: () => steps.length },
  ];
  for (const move of moves) {
    move.button = controls.appendChild(document.createElement("button"));
    move.button.textContent = move.label;
    move.button.addEventListener("click", () => go(move));
  }
  const status = controls.appendChild(document.createElement("span"));
  status.setAttribute("role", "status");

  const show = (wanted) => {
    position = wanted;
    steps.forEach((step, index) => {
      step.hidden = index >= position;
      step.ariaCurrent = index + 1 === position ? "step" : null;
    });
    for (const part of ending) part.hidden = position < steps.length;
    // A button that was really disabled would drop the keyboard's focus.
    for (const move of moves) move.button.ariaDisabled = String(move.to() === position);
    status.textContent = `Event ${position} of ${steps.length}`;
  };
  controls.addEventListener("keydown", (event) => {
    const move = moves.find(({ key }) => key === event.key);
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(move);
  });
  trace.prepend(controls);
  show(first);
}
