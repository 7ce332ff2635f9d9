// Iris's modes, what she is doing, and the questions that wait for a yes.

import { post } from "./api.js";
import { arrange, byId, element, show } from "./dom.js";
import { report } from "./notices.js";

const ACTIVITIES = { hearing: "Hearing you", thinking: "Thinking", speaking: "Speaking" };

export class Controls {
  #voice;
  #state = null;
  #cards = new Map();
  #wanted = true;
  #toggles = document.querySelectorAll("[data-mode]");

  constructor(voice) {
    this.#voice = voice;
    for (const toggle of this.#toggles) {
      toggle.onclick = () => voice.switchMode(toggle.dataset.mode, toggle.ariaPressed !== "true");
    }
    byId("listening").onchange = ({ target }) => voice.switchMode(target.value, true);
    byId("stop").onclick = () => this.stop();
    byId("voice").onclick = () => (voice.on ? voice.stop() : voice.start()).catch(report);
  }

  /** Under another program's feed the controls would mislead, so they show there only while the voice is on. */
  open(wanted) {
    this.#wanted = wanted;
    this.draw();
  }

  update(state) {
    if (state.modes.listening !== this.#state?.modes.listening || !state.modes.awake) show(byId("heard"), "");
    this.#state = state;
    this.draw();
  }

  stop() {
    if (!byId("controls").hidden) post("/api/stop").catch(report);
  }

  draw() {
    byId("controls").hidden = !this.#state || !(this.#wanted || this.#voice.on);
    if (!this.#state) return;
    const { modes, activity, questions, ringing } = this.#state;
    for (const toggle of this.#toggles) {
      toggle.ariaPressed = modes[toggle.dataset.mode];
      toggle.hidden &&= !modes[toggle.dataset.mode];
    }
    byId("listening").value = modes.listening;
    byId("voice").ariaPressed = this.#voice.on;
    const resting = modes.muted ? "Muted" : !modes.awake ? "Asleep" : this.#voice.on ? "Listening" : "Ready";
    const doing = activity === "thinking" && questions.length ? "Needs your answer" : ACTIVITIES[activity];
    byId("activity").textContent = this.#voice.trouble || doing || resting;
    byId("stop").disabled = activity === "idle" && !ringing.length;
    const cards = [
      ...questions.map((asked) => [asked.id, this.#cards.get(asked.id) ?? questionCard(asked)]),
      ...ringing.map((text) => [text, this.#cards.get(text) ?? ringingCard(text)]),
    ];
    this.#cards = new Map(cards);
    arrange(byId("questions"), [...this.#cards.values()]);
  }
}

function questionCard({ id, question, detail, where }) {
  // The second click of a double click would land on the next question, unread.
  const answer = (approved) => (click) =>
    click.detail < 2 && post("/api/answer", { id, approved }).catch(report);
  return element(
    "div",
    { className: "card" },
    element("p", {}, where && `${where}: `, question),
    detail && element("pre", { tabIndex: 0 }, detail),
    element("button", { onclick: answer(false) }, "No"),
    element("button", { onclick: answer(true), className: "primary" }, "Yes"),
  );
}

function ringingCard(text) {
  const dismiss = element("button", { onclick: () => post("/api/stop").catch(report) }, "Dismiss");
  return element("div", { className: "card" }, element("p", {}, text), dismiss);
}
