// The line to the kernel: what goes down it, and whether anything comes back.

const MS_BEFORE_ASKING = 300;
const MS_BEFORE_WORRYING = 3000;
const ENDINGS = /restarting|terminating|dead/;

class Link {
  /** It calls `changed` when `trouble` may have. */
  constructor(model, changed) {
    Object.assign(this, { model, changed, isLost: false });
    // Only JupyterLab has this. Its widgets hear nothing of a crash or a shutdown.
    this.kernel = model.widget_manager?.kernel;
    this.kernel?.statusChanged?.connect(this.watch, this);
  }

  watch() {
    if (this.kernel?.isDisposed || ENDINGS.test(this.kernel?.status)) this.lose();
  }

  close() {
    this.kernel?.statusChanged?.disconnect(this.watch, this);
  }

  get isCut() {
    return (this.kernel?.connectionStatus ?? "connected") !== "connected";
  }

  get trouble() {
    if (this.isLost) return "The explorer is disconnected from its kernel. Download your work, and run its cell again.";
    if (this.isCut) return "Waiting for the server, which does not answer…";
    const isLate = performance.now() - this.unanswered > MS_BEFORE_WORRYING;
    return isLate ? "Waiting for the kernel, which is busy or disconnected…" : "";
  }

  lose() {
    if (this.isLost) return;
    this.isLost = true;
    this.changed();
  }

  send(action, value = "", buffers = []) {
    if (this.isLost) return;
    if (action !== "refresh") this.unanswered ??= performance.now();
    try {
      this.model.send({ do: action, value }, undefined, buffers);
    } catch {
      this.lose();
    }
  }

  hear(view) {
    if (view.heard !== this.view?.heard) [this.unanswered, this.isAsking] = [undefined, false];
    [this.view, this.received] = [view, performance.now()];
  }

  /** Some notebooks deliver only what is sent in answer to the page, so it asks if news is late. */
  askIfLate() {
    const waited = performance.now() - this.received;
    const flagged = ({ seconds, running }) =>
      running && seconds !== null && seconds * 1000 < waited;
    const due = this.view?.working || this.view?.players.some(flagged);
    if (due && waited > MS_BEFORE_ASKING && !this.isAsking) {
      this.isAsking = true;
      this.send("refresh");
    }
  }
}
