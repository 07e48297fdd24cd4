const BATCH = 50;
const TIMEOUT = 10_000;
const FIRST_WAIT = 500;
const LONGEST_WAIT = 8_000;

/**
 * Changes on their way to the server, oldest first.
 *
 * Each stays in localStorage until the server has answered for it, so that neither a lost
 * connection nor a closed tab loses one. Sending one twice is harmless.
 */
export class Outbox {
  #changes;
  #sending = false;
  #timer;
  #wait = FIRST_WAIT;

  /** `onState` hears "saved", "saving", "offline", "signed-out" or "closed". */
  constructor({ url, csrfToken, name, onState, onRefusal }) {
    Object.assign(this, { url, csrfToken, name, onState, onRefusal });
    this.#changes = this.#stored();
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (this.#changes.length) event.preventDefault();
    });
  }

  get changes() {
    return [...this.#changes];
  }

  add(change) {
    this.#changes.push(change);
    withStorage((storage) => storage.setItem(this.#key(change), JSON.stringify(change)));
    this.send();
  }

  async send() {
    if (this.#sending || !this.#changes.length) return;
    clearTimeout(this.#timer);
    if (this.#wait === FIRST_WAIT) this.onState("saving");
    this.#sending = true;
    const failure = await this.#post(this.#changes.slice(0, BATCH));
    this.#sending = false;
    if (failure) {
      this.onState(failure);
      this.#timer = setTimeout(() => this.send(), this.#wait);
      this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
      return;
    }
    this.#wait = FIRST_WAIT;
    if (this.#changes.length) this.send();
    else this.onState("saved");
  }

  async #post(changes) {
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": this.csrfToken },
        body: JSON.stringify({ changes }),
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT),
      });
      if (response.type === "opaqueredirect" || response.status === 403) return "signed-out";
      if ([404, 409].includes(response.status)) return "closed";
      if (!response.ok && response.status !== 400) return "offline";
      (await response.json()).refused.forEach(this.onRefusal);
    } catch {
      return "offline";
    }
    for (const change of this.#changes.splice(0, changes.length)) {
      withStorage((storage) => storage.removeItem(this.#key(change)));
    }
    return "";
  }

  // One entry for each change, so that two tabs never overwrite each other's.
  #key(change) {
    return `${this.name}:${change.at}:${change.unit}`;
  }

  #stored() {
    const entries = withStorage((storage) => Object.entries(storage)) ?? [];
    return entries
      .filter(([key]) => key.startsWith(`${this.name}:`))
      .map(([, text]) => JSON.parse(text))
      .sort((one, other) => one.at - other.at);
  }
}

/** Where the browser forbids storage, or it is full, changes wait in memory alone. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
