// The open feed: its last page at once, earlier pages on request, and whatever is added.

import { Stream, get } from "./api.js";
import { arrange, byId, element } from "./dom.js";
import { drawEntry } from "./entry.js";
import { report } from "./notices.js";
import { PRESENT, linkTo } from "./places.js";
import { Scroll } from "./scroll.js";

export class FeedView {
  #ready;
  #aim;
  #scroll = new Scroll();
  #shown = new Map();
  #undrawn = new Map();
  #images = new Map();
  #stream = null;
  #query = null;
  #earlier = null;
  #loading = false;

  constructor(ready, aim) {
    this.#ready = ready;
    this.#aim = aim;
    byId("earlier").onclick = () => this.#loadEarlier();
    const atTop = ([seen]) => seen.isIntersecting && this.#loadEarlier();
    new IntersectionObserver(atTop, { root: byId("scroller") }).observe(byId("earlier"));
  }

  open({ feed, query }) {
    this.#stream?.close();
    this.#undrawn.clear();
    this.#shown = new Map();
    this.#earlier = null;
    this.#arrange();
    byId("empty").hidden = true;
    byId("empty").textContent =
      feed === PRESENT && !query ? "Type below, or press Voice and speak." : "Nothing here.";
    byId("filtered").hidden = !query;
    byId("unfiltered").href = linkTo(feed);
    const asked = (this.#query = { id: feed, q: query });
    const whenReady = (act) => (message) => this.#ready.then(() => asked === this.#query && act(message));
    if (!feed) return;
    this.#stream = new Stream("/ws/feed", asked, {
      page: whenReady((page) => this.#replace(page)),
      entries: whenReady(({ entries }) => this.#addSoon(entries)),
      destination: this.#aim,
      refused: ({ error }) => this.#aim({ why: error }),
    });
  }

  /** Iris stores no pictures with a turn, so only the page that sent them can show them. */
  sent(requestId, images) {
    const id = `${requestId}/asked`;
    if (images.length) this.#images.set(id, images);
    if (this.#shown.has(id)) this.#draw(this.#shown.get(id));
    this.#scroll.toBottom();
  }

  redraw() {
    this.#scroll.keeping(() => this.#shown.forEach((shown) => this.#draw(shown)));
  }

  /** After a reconnection, earlier pages stay if the new one joins on to them. */
  #replace({ entries, earlier, fresh }) {
    this.#undrawn.clear();
    const before = [...this.#shown];
    const join = fresh ? -1 : before.findIndex(([id]) => id === entries[0]?.id);
    if (join <= 0) this.#earlier = earlier;
    this.#scroll.keeping(() => {
      const kept = before.slice(0, Math.max(join, 0));
      this.#shown = new Map([...kept, ...entries.map((entry) => [entry.id, this.#update(entry)])]);
      this.#arrange();
    });
  }

  /** A slow device skips versions of a growing reply rather than falling behind, and a hidden tab draws none. */
  #addSoon(entries) {
    if (!this.#undrawn.size) requestAnimationFrame(() => this.#add());
    for (const entry of entries) this.#undrawn.set(entry.id, entry);
  }

  #add() {
    const entries = [...this.#undrawn.values()];
    this.#undrawn.clear();
    if (!entries.length) return;
    this.#scroll.expect(entries.some((entry) => entry.role === "user" && !this.#shown.has(entry.id)));
    let first = null;
    for (const entry of entries) {
      if (!entry.text) {
        this.#shown.delete(entry.id);
        continue;
      }
      const shown = this.#update(entry);
      if (!this.#shown.has(entry.id)) first ??= shown.node;
      this.#shown.set(entry.id, shown);
    }
    this.#arrange();
    if (first) this.#scroll.arrived(first);
  }

  async #loadEarlier() {
    if (this.#loading || this.#earlier === null) return;
    const [asked, before] = [this.#query, this.#earlier];
    this.#loading = true;
    const page = await get("/api/earlier", { ...asked, before }).catch(report);
    this.#loading = false;
    if (!page || asked !== this.#query || before !== this.#earlier) return;
    this.#earlier = page.earlier;
    const unseen = page.entries.filter((entry) => !this.#shown.has(entry.id));
    this.#scroll.keeping(() => {
      this.#shown = new Map([...unseen.map((entry) => [entry.id, this.#update(entry)]), ...this.#shown]);
      this.#arrange();
    });
  }

  #update(entry) {
    const known = this.#shown.get(entry.id);
    if (known?.entry.role === entry.role && known.entry.text === entry.text) return known;
    const shown = { entry, node: known?.entry.role === entry.role ? known.node : element("article") };
    this.#draw(shown);
    return shown;
  }

  #draw({ node, entry }) {
    drawEntry(node, entry, this.#images.get(entry.id) ?? []);
  }

  #arrange() {
    arrange(
      byId("entries"),
      [...this.#shown.values()].map(({ node }) => node),
    );
    byId("earlier").hidden = this.#earlier === null;
    byId("empty").hidden = this.#shown.size > 0;
  }
}
