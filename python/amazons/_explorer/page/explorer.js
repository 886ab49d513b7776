// The explorer's page. It sends clicks to Python and shows the view that comes back (view.py).

const KEYS = {
  ArrowLeft: ["step", "-1"],
  ArrowRight: ["step", "1"],
  Home: ["go", "0"],
  End: ["end"],
  Escape: ["cancel"],
  Backspace: ["undo"],
  "Shift+Backspace": ["redo"],
};

// Jupyter's server closes the connection at a message of 10 MB.
const LARGEST_RECORD = 8 << 20;
const MS_BEFORE_ASKING = 300;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(action, value, ...children) {
  const made = element("button", "", ...children);
  Object.assign(made.dataset, { do: action, value });
  return made;
}

function clockFace(seconds) {
  if (seconds < 10) return `0:0${(Math.floor(seconds * 10) / 10).toFixed(1)}`;
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The entries of a line of moves, with its comments and its side lines. */
function entries(line) {
  const remark = (text) => (text ? [element("p", "", text)] : []);
  return line.flatMap(([id, turn, move, mark, preface, comment, asides]) => {
    const entry = button("node", id, element("i", "", turn), move);
    if (turn % 2 === 0) entry.className = "even";
    if (mark) entry.append(Object.assign(element("b", "", mark), { title: mark }));
    const lines = asides.map((aside) => element("div", "aside", ...entries(aside)));
    return [...remark(preface), ...(move ? [entry] : []), ...remark(comment), ...lines];
  });
}

class Page {
  constructor(model) {
    this.model = model;
    this.root = element("div", "amazons-explorer");
    this.root.innerHTML = model.get("_html");
    this.root.tabIndex = 0;
    this.slider = this.one("[type=range]");
    this.fen = this.one(".fen input");
    this.typed = this.one(".typed");
    this.comment = this.one(".comment");
    this.shown = new Map();
    this.tree = model.get("_tree");
    for (const brush of this.all("[data-do=brush]")) {
      brush.innerHTML = model.get("_brushes")[brush.dataset.value];
    }
    this.listen();
    this.listenToText();
    this.listenToFiles();
  }

  one(selector) {
    return this.root.querySelector(selector);
  }

  all(selector) {
    return this.root.querySelectorAll(selector);
  }

  send(action, value = "", buffers = []) {
    this.wantsFile ||= action === "download";
    this.model.send({ do: action, value }, undefined, buffers);
  }

  receive({ view, tree, sgf }) {
    if (view) {
      [this.asking, this.tree] = [false, tree];
      this.show(view);
    }
    // Every view of the widget hears the answer, and only the one that asked saves it.
    if (sgf && this.wantsFile) {
      this.wantsFile = false;
      const href = URL.createObjectURL(new Blob([sgf], { type: "application/x-go-sgf" }));
      Object.assign(element("a", ""), { href, download: "study.sgf" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
  }

  /** Some notebooks deliver only what is sent in answer to the page, so it asks if news is late. */
  askIfLate() {
    const waited = performance.now() - this.received;
    const flagged = ({ seconds, running }) => running && seconds !== null && seconds * 1000 < waited;
    const due = this.view?.working || this.view?.players.some(flagged);
    if (due && waited > MS_BEFORE_ASKING && !this.asking) {
      this.asking = true;
      this.send("refresh");
    }
  }

  /** Takes the keys that the widget uses, before Jupyter sees them, and leaves it the rest. */
  key(event) {
    const [target, ...around] = event.composedPath();
    if (target !== this.root && !around.includes(this.root)) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const name = (event.shiftKey ? "Shift+" : "") + event.key;
    if (target.matches("[type=text], textarea, select")) {
      if (name === "Enter" && target === this.fen) {
        this.send("fen", target.value);
        this.root.focus({ preventScroll: true });
      } else if (name === "Enter" && target === this.typed) {
        if (target.value.trim()) this.send("move", target.value);
        target.select();
      } else if (name === "Escape") {
        this.root.focus({ preventScroll: true });
      } else {
        return;
      }
    } else if (KEYS[name]) {
      this.send(...KEYS[name]);
    } else if (name.length === 1 && "abcdefghijklmnop".slice(0, this.view.files).includes(name)) {
      if (this.typed.hidden) return;
      this.typed.value = name;
      this.typed.focus({ preventScroll: true });
    } else if (name === "Enter" && target.matches("button")) {
      target.click();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  listen() {
    const press = (event, selector) => {
      const control = event.target.closest(selector);
      if (!control || event.button) return;
      this.send(control.dataset.do, control.dataset.value);
      // A control that is redrawn or disabled would take the keyboard's focus with it.
      const byKeyboard = event.type === "click" && event.detail === 0;
      if (!byKeyboard) this.root.focus({ preventScroll: true });
    };
    // A picture may be redrawn between press and release, and then there is no click.
    this.root.addEventListener("pointerdown", (event) => press(event, "rect[data-do]"));
    this.root.addEventListener("click", (event) => press(event, "button[data-do]"));
    this.slider.oninput = () => this.send("go", this.slider.value);
    for (const menu of this.all("[data-menu]")) {
      menu.onchange = () => this.send(menu.dataset.menu, String(menu.selectedIndex));
    }
  }

  listenToText() {
    // The click that focuses the box would otherwise put a caret in it, in place of the selection.
    this.fen.onmousedown = (event) => {
      if (this.fen.matches(":focus")) return;
      event.preventDefault();
      this.fen.focus();
    };
    this.fen.onfocus = () => this.fen.select();
    this.fen.oninput = (event) => {
      if (event.inputType === "insertFromPaste") this.send("fen", this.fen.value);
    };
    this.one(".copy").onclick = ({ target }) => this.copy(target);
    this.comment.oninput = () => (this.unsent ??= this.view.node[0]);
    this.comment.onblur = () => this.sendComment();
  }

  /** It names its node, since the position on show may have changed by now. */
  sendComment() {
    if (this.unsent !== undefined) this.send("comment", `${this.unsent} ${this.comment.value}`);
    this.unsent = undefined;
  }

  listenToFiles() {
    const [chooser, games] = [this.one("[type=file]"), this.one(".games")];
    const open = async (name, record) => {
      if (record.size <= LARGEST_RECORD) return this.send("open", name, [await record.arrayBuffer()]);
      const refusal = "That is over 8 MB. Open it with amazons.read, and set explorer.game.";
      this.update(this.one(".notice"), refusal, (text) => (this.one(".notice").textContent = text));
    };
    this.one(".paste").onclick = () => open("the text", new Blob(["\ufeff", this.one(".record").value]));
    this.one(".choose").onclick = () => chooser.click();
    chooser.onchange = async () => {
      if (chooser.files.length) await open(chooser.files[0].name, chooser.files[0]);
      chooser.value = "";
    };
    games.onchange = () => this.send("game", String(games.selectedIndex));
  }

  showGames() {
    const games = this.one(".games");
    games.replaceChildren();
    for (const label of this.model.get("_games")) games.append(new Option(label));
  }

  async copy(control) {
    this.fen.value = this.view.fen;
    try {
      await navigator.clipboard.writeText(this.view.fen);
    } catch {
      // A page that is not served securely has only the older way.
      this.fen.select();
      if (!document.execCommand("copy")) return;
    }
    control.textContent = "Copied";
    setTimeout(() => (control.textContent = "Copy"), 1200);
  }

  /** Calls `draw` only if `data` is new, so that the rest keeps its focus and its scrolling. */
  update(part, data, draw) {
    const text = JSON.stringify(data);
    if (this.shown.get(part) !== text) draw(data);
    this.shown.set(part, text);
  }

  show(view) {
    if (!view.pictures) return;
    this.view = view;
    this.received = performance.now();
    for (const part of this.all("[data-when]")) {
      part.hidden = !part.dataset.when.split(" ").every((word) => view.when.includes(word));
    }
    for (const part of this.all("[data-picture]")) {
      this.update(part, view.pictures[part.dataset.picture], (svg) => (part.innerHTML = svg));
    }
    for (const part of this.all("[data-text]")) {
      this.update(part, view.texts[part.dataset.text], (text) => (part.textContent = text));
    }
    this.one(".games").selectedIndex = view.game;
    for (const menu of this.all("[data-menu]")) {
      this.update(menu, view.menus[menu.dataset.menu], ([labels, index]) => {
        menu.replaceChildren(...labels.map((label) => new Option(label)));
        menu.selectedIndex = index;
      });
    }
    // A FEN that was refused stays in the box, to be mended, for as long as its reason does.
    const typing = this.fen.matches(":focus");
    if (!typing && !view.texts.notice) this.fen.value = view.fen;
    this.update("fen", view.fen, (fen) => {
      [this.fen.value, this.typed.value] = [fen, ""];
      // The next click in the box must select it afresh.
      if (typing) this.root.focus({ preventScroll: true });
    });
    this.update("comment", view.node, ([id, text]) => {
      if (this.unsent === id) return;
      this.sendComment();
      this.comment.value = text;
    });
    this.update("lines", view.lines, (lines) => this.showLines(lines));
    this.showControls(view);
    this.showMoves(view);
    this.showPlayers();
  }

  showControls({ pressed, disabled, turns: [turn, last] }) {
    for (const control of this.all("button[data-do]:not(.moves *, .lines *)")) {
      const name = [control.dataset.do, control.dataset.value].filter(Boolean).join(":");
      control.disabled = disabled.includes(name);
      control.ariaPressed = pressed.includes(name) ? "true" : null;
    }
    this.slider.max = last;
    if (!this.slider.matches(":active")) this.slider.value = turn;
  }

  showMoves({ node: [id] }) {
    const list = this.one(".moves");
    if (this.listed !== this.tree) {
      list.replaceChildren(...entries(JSON.parse((this.listed = this.tree))));
      this.shown.delete("node");
    }
    this.update("node", id, () => {
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      const current = list.querySelector(`[data-value="${id}"]`);
      current?.setAttribute("aria-current", "true");
      const top = (part) => part.getBoundingClientRect().top;
      if (current) list.scrollTop += top(current) - top(list) - list.clientHeight / 2 + 12;
      else list.scrollTop = 0;
    });
  }

  showLines(lines) {
    const rows = lines.map(({ move, score, text }, n) =>
      button("move", move, element("i", "", n + 1), element("b", "", score), text),
    );
    this.one(".lines").replaceChildren(...rows);
  }

  /** Python keeps the time. Between its views, the running clock is only counted down here. */
  showPlayers() {
    const passed = (performance.now() - this.received) / 1000;
    this.view?.players.forEach(({ name, due, seconds, running }, side) => {
      const player = this.all(".player")[side];
      const face = seconds === null ? "" : clockFace(Math.max(seconds - passed * running, 0));
      this.update(player, [name, due, face], () => {
        player.classList.toggle("due", due);
        player.title = player.querySelector(".name").textContent = name;
        player.querySelector(".clock").textContent = face;
      });
    });
  }
}

function render({ model, el }) {
  const page = new Page(model);
  const handlers = {
    "change:_view": () => page.show(model.get("_view")),
    "change:_tree": () => {
      page.tree = model.get("_tree");
      page.showMoves(model.get("_view"));
    },
    "change:_games": () => page.showGames(),
    "msg:custom": (message) => page.receive(message),
  };
  const key = (event) => page.key(event);
  el.append(page.root);
  page.showGames();
  page.show(model.get("_view"));
  for (const [event, handler] of Object.entries(handlers)) model.on(event, handler);
  window.addEventListener("keydown", key, true);
  page.send("refresh");

  const ticker = setInterval(() => {
    page.showPlayers();
    page.askIfLate();
  }, 100);
  // The list can scroll to the current move only once it has a size.
  const watcher = new ResizeObserver(() => {
    page.shown.delete("node");
    if (page.view) page.showMoves(page.view);
  });
  watcher.observe(page.one(".moves"));
  return () => {
    for (const [event, handler] of Object.entries(handlers)) model.off(event, handler);
    window.removeEventListener("keydown", key, true);
    clearInterval(ticker);
    watcher.disconnect();
  };
}

export default { render };
