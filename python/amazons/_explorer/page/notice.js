// The line that says why something was not done.

class Notice {
  constructor(page) {
    Object.assign(this, { page, line: page.one(".notice"), own: "" });
    // The widget may be taller than the window, and then the line rises to the edge of that.
    this.watcher = new IntersectionObserver(([{ boundingClientRect, intersectionRect }]) => {
      const below = intersectionRect.height && boundingClientRect.bottom - intersectionRect.bottom;
      this.line.style.bottom = `${below}px`;
      this.watcher.disconnect();
    });
  }

  /** What the page has to say by itself. It stays until the next message. */
  say(text) {
    this.own = text;
    this.show();
  }

  show() {
    const text = this.page.link.trouble || this.own || (this.page.view?.texts.notice ?? "");
    const [words, download] = this.line.children;
    if (text === words.textContent) return;
    [words.textContent, download.hidden] = [text, !this.page.link.trouble];
    this.place();
  }

  place() {
    if (this.line.firstChild.textContent) this.watcher.observe(this.page.root);
  }
}
