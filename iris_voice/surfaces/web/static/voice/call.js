// One call: sound up, speech down, over a connection that may drop and return.

import { Stream } from "../api.js";
import { Backlog } from "./backlog.js";
import { BLOCK_S } from "./capture.js";
import { Playback } from "./playback.js";

const DICTATION_BLOCKS = (60 * 60) / BLOCK_S;
/** A request from minutes ago should not be acted on when the network returns. */
const CONVERSATION_BLOCKS = 30 / BLOCK_S;
const SILENT_MS = 5000;

export class Call {
  id = crypto.randomUUID();
  backlog = new Backlog();
  playback;
  connected = false;
  joined = false;
  ready = false;
  #stream;
  #heardAt = performance.now();
  #watchdog;
  #ending = false;
  #recordedIn = "converse";

  constructor(context, { changed, superseded, ended }) {
    const played = (id, seconds, finished) => this.#say({ type: "played", id, seconds, finished });
    this.playback = new Playback(context, played);
    this.#stream = new Stream(
      `/ws/voice/${this.id}`,
      {},
      {
        welcome: ({ next, paused }) => {
          this.connected = this.joined = true;
          this.backlog.resendFrom(next);
          if (this.backlog.size) this.#say({ type: "resending", recorded_in: this.#recordedIn });
          this.playback.hold(paused);
          if (this.#ending) this.#say({ type: "end" });
          changed();
        },
        taken: (progress) => {
          this.#heardAt = performance.now();
          this.backlog.forgetBefore(progress.next);
          this.#flush();
          if (progress.superseded) superseded();
          if (progress.ready !== this.ready) {
            this.ready = progress.ready;
            changed();
          }
        },
        binary: ({ data }) => this.playback.add(data),
        hold: ({ paused }) => this.playback.hold(paused),
        clear: () => this.playback.clear(),
        ended: ({ error }) => (error || this.#ending) && ended(error),
        refused: ({ error }) => ended(error),
        dropped: () => {
          this.#heardAt = performance.now();
          this.connected = false;
          this.playback.clear();
          changed();
        },
      },
    );
    // Iris sends something every second. A network that has gone does not close the socket.
    this.#watchdog = setInterval(
      () => performance.now() - this.#heardAt > SILENT_MS && this.#stream.drop(),
      1000,
    );
  }

  /** Returns false if there is no room, which takes an hour of dictation with no connection. */
  hear(samples, listening) {
    if (this.connected || !this.backlog.size) this.#recordedIn = listening;
    else if (this.#recordedIn === "converse")
      this.backlog.forgetBefore(this.backlog.next - CONVERSATION_BLOCKS);
    if (this.backlog.size >= DICTATION_BLOCKS) return false;
    this.backlog.add(samples);
    this.#flush();
    return true;
  }

  /** Iris writes down what she is still working on, and then says that the call has ended. */
  end() {
    this.#ending = true;
    this.#say({ type: "end" });
  }

  close() {
    clearInterval(this.#watchdog);
    this.#stream.close();
    this.playback.close();
    this.backlog.forgetBefore(Infinity);
  }

  #say(message) {
    this.#stream.send(JSON.stringify(message));
  }

  #flush() {
    if (this.connected) this.backlog.flush((packet) => this.#stream.send(packet));
  }
}
