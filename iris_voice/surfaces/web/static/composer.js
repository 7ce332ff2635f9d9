// Typing back. Each feed has its own draft, and a message that could not be sent stays in the box.

import { post, upload } from "./api.js";
import { byId, element, show } from "./dom.js";
import { thumbnail } from "./entry.js";
import { report } from "./notices.js";

const touch = matchMedia("(pointer: coarse)");

export class Composer {
  #voice;
  #sent;
  #box = byId("message");
  #drafts = new Map();
  #draft = null;

  constructor(voice, sent) {
    this.#voice = voice;
    this.#sent = sent;
    this.#box.oninput = () => {
      this.#draft.text = this.#box.value;
      this.#fit();
    };
    this.#box.onkeydown = (event) => {
      // Safari ends a composition before the Enter that ended it arrives, and marks that key 229.
      const composing = event.isComposing || event.keyCode === 229;
      if (event.key !== "Enter" || event.shiftKey || composing || touch.matches) return;
      event.preventDefault();
      this.#send();
    };
    this.#box.onpaste = (event) => {
      const copied = event.clipboardData;
      // A spreadsheet's cells are copied both as text and as a picture. The text is what was meant.
      if (!(copied.types.includes("text/html") && copied.getData("text/plain")))
        this.#take(event, copied.files);
    };
    // Anywhere on the page, since a browser would otherwise leave it to show the file.
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      if (byId("composer").hidden) event.preventDefault();
      else this.#take(event, event.dataTransfer.files);
    });
    byId("attach").onclick = () => byId("picker").click();
    byId("picker").onchange = (event) => {
      this.#take(event, event.target.files);
      event.target.value = "";
    };
    byId("send").onclick = () => this.#send();
  }

  open(feed) {
    if (!this.#drafts.has(feed))
      this.#drafts.set(feed, { feed, text: "", images: [], uploads: Promise.resolve() });
    this.#draft = this.#drafts.get(feed);
    this.aim({});
  }

  aim({ to, why }) {
    byId("composer").hidden = !to;
    this.#box.placeholder = to ? `Message ${to}` : "";
    show(byId("read-only"), why && `Read-only. ${why}`);
    this.#draw();
    if (to && !touch.matches && document.activeElement === document.body) this.#box.focus();
  }

  #take(event, files) {
    if (files.length) event.preventDefault();
    const draft = this.#draft;
    for (const file of files) {
      draft.uploads = draft.uploads
        .then(() => upload(file))
        .then((image) => {
          draft.images.push(image);
          this.#draw();
        }, report);
    }
  }

  async #send() {
    const draft = this.#draft;
    const text = draft.text;
    draft.text = "";
    this.#draw();
    await draft.uploads;
    const images = draft.images.splice(0);
    try {
      if (text.trim() || images.length) {
        const { request } = await post("/api/say", {
          feed: draft.feed,
          text,
          images: images.map(({ name }) => name),
          call: this.#voice.callId,
        });
        const urls = images.map(({ url }) => url);
        if (draft === this.#draft) this.#sent(request, urls);
      }
    } catch (error) {
      report(error);
      draft.text = [text, draft.text].filter(Boolean).join("\n");
      draft.images.unshift(...images);
    }
    this.#draw();
  }

  #draw() {
    const { text, images } = this.#draft;
    if (this.#box.value !== text) this.#box.value = text;
    const detach = (image) => () => {
      images.splice(images.indexOf(image), 1);
      URL.revokeObjectURL(image.url);
      this.#draw();
    };
    const chip = (image) =>
      element("button", { ariaLabel: "Remove this image", onclick: detach(image) }, thumbnail(image.url), "×");
    byId("attachments").replaceChildren(...images.map(chip));
    this.#fit();
  }

  #fit() {
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight + 2}px`;
  }
}
