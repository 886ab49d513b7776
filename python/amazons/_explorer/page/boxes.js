// The boxes for a move, a comment, a FEN and a search.

/** A box that sends every change. An echo of that must not undo what has been typed since. */
class LiveBox {
  constructor(box, send) {
    Object.assign(this, { box, unechoed: [] });
    box.oninput = () => {
      this.unechoed.push(box.value);
      send(box.value, this.subject);
    };
  }

  /** What the box has that the kernel has not confirmed. */
  get unheard() {
    const { value } = this.box;
    if (!this.unechoed.length) return "";
    return value.startsWith(this.text) ? value.slice(this.text.length) : value;
  }

  show(text, subject) {
    const isSame = subject === this.subject;
    if (isSame && text === this.unechoed.at(-1)) this.unechoed = [];
    else if (isSame && text === this.text) return;
    else if (isSame && this.unechoed.includes(text))
      this.unechoed.splice(0, this.unechoed.indexOf(text) + 1);
    else [this.box.value, this.unechoed] = [text, []];
    Object.assign(this, { text, subject });
  }
}

class Boxes {
  constructor(page) {
    this.page = page;
    this.fen = page.one(".fen input");
    this.typed = page.one(".typed");
    // A comment names its node, since the position on show may have changed when it arrives.
    for (const name of ["comment", "preface"]) {
      this[name] = new LiveBox(page.one(`.${name}`), (text, id) => page.send(name, `${id} ${text}`));
    }
    this.search = new LiveBox(page.one(".search"), (text) => page.send("search", text));
    // The click that focuses the box would otherwise put a caret in it, in place of the selection.
    this.fen.onmousedown = (event) => {
      if (this.fen.matches(":focus")) return;
      event.preventDefault();
      this.fen.focus();
    };
    this.fen.onfocus = () => this.fen.select();
    this.fen.onblur = () => (this.fen.value = page.view.fen);
    this.fen.oninput = (event) => {
      if (event.inputType === "insertFromPaste") page.send("fen", this.fen.value);
    };
    page.one(".copy").onclick = ({ target }) => this.copy(target);
  }

  beginMove(letter) {
    if (this.typed.hidden) return;
    this.typed.value = letter;
    this.typed.focus({ preventScroll: true });
  }

  enter(box) {
    if (box === this.fen) {
      this.page.send("fen", box.value);
      box.select();
    } else if (box === this.typed) {
      if (box.value.trim()) this.page.send("move", box.value);
      box.select();
    } else {
      this.page.send("found");
    }
  }

  async copy(control) {
    const { fen } = this.page.view;
    this.fen.value = fen;
    try {
      await navigator.clipboard.writeText(fen);
    } catch {
      // A page that is not served securely has only the older way.
      this.fen.select();
      if (!document.execCommand("copy")) return;
    }
    control.textContent = "Copied";
    setTimeout(() => (control.textContent = "Copy"), 1200);
  }

  show(view) {
    // A FEN that was refused stays in the box, to be mended, for as long as that has the focus.
    const typing = this.fen.matches(":focus");
    this.page.update("fen", view.fen, (fen) => {
      [this.fen.value, this.typed.value] = [fen, ""];
      // The next click in the box must select it afresh.
      if (typing) this.page.focus();
    });
    this.typed.placeholder = view.prompt;
    this.comment.show(view.node[1], view.node[0]);
    this.preface.show(view.node[2], view.node[0]);
    this.search.show(view.query, "search");
  }
}
