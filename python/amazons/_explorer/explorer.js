// The explorer's page. It sends clicks to Python and shows the view that comes back (view.py).

const KEYS = {
  ArrowLeft: ["step", "-1"],
  ArrowRight: ["step", "1"],
  Home: ["go", "0"],
  End: ["end"],
  Escape: ["cancel"],
  Backspace: ["undo"],
};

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

class Page {
  constructor(model) {
    this.model = model;
    this.root = element("div", "amazons-explorer");
    this.root.innerHTML = model.get("_html");
    this.root.tabIndex = 0;
    // Otherwise JupyterLab takes the keys for itself.
    this.root.dataset.lmSuppressShortcuts = "true";
    this.slider = this.one("[type=range]");
    this.fen = this.one(".fen input");
    this.shown = new Map();
    for (const brush of this.all("[data-do=brush]")) {
      brush.innerHTML = model.get("_brushes")[brush.dataset.value];
    }
    this.listen();
  }

  one(selector) {
    return this.root.querySelector(selector);
  }

  all(selector) {
    return this.root.querySelectorAll(selector);
  }

  send(action, value = "") {
    this.model.send({ do: action, value });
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
    this.root.addEventListener("keydown", (event) => {
      const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (modified || !KEYS[event.key] || event.target.matches(".fen input, select")) return;
      event.preventDefault();
      event.stopPropagation();
      this.send(...KEYS[event.key]);
    });

    this.slider.oninput = () => this.send("go", this.slider.value);
    for (const menu of this.all("select")) {
      menu.onchange = () => this.send(menu.dataset.menu, String(menu.selectedIndex));
    }
    this.fen.onfocus = () => this.fen.select();
    this.fen.onkeydown = (event) => {
      if (event.key === "Enter") this.send("fen", this.fen.value);
    };
    this.fen.oninput = (event) => {
      if (event.inputType === "insertFromPaste") this.send("fen", this.fen.value);
    };
    this.one(".copy").onclick = ({ target }) => this.copy(target);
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
    for (const menu of this.all("select")) {
      this.update(menu, view.menus[menu.dataset.menu], ([labels, index]) => {
        menu.replaceChildren(...labels.map((label) => new Option(label)));
        menu.selectedIndex = index;
      });
    }
    // A FEN that was refused stays in the box, to be mended, for as long as its reason does.
    const typing = this.fen.matches(":focus");
    if (!typing && !view.texts.notice) this.fen.value = view.fen;
    this.update("fen", view.fen, (fen) => (this.fen.value = fen));
    this.update("lines", view.lines, (lines) => this.showLines(lines));
    this.showControls(view);
    this.showMoves(view);
    this.showPlayers();
  }

  showControls({ pressed, disabled, moves, turn }) {
    for (const control of this.all("button[data-do]:not(.moves *, .lines *)")) {
      const name = [control.dataset.do, control.dataset.value].filter(Boolean).join(":");
      control.disabled = disabled.includes(name);
      control.ariaPressed = pressed.includes(name) ? "true" : null;
    }
    this.slider.max = moves.length;
    if (!this.slider.matches(":active")) this.slider.value = turn;
  }

  showMoves({ moves, fork, turn }) {
    const list = this.one(".moves");
    this.update("moves", [moves, fork], () => {
      const entries = moves.map((move, n) => button("go", n + 1, element("i", "", n + 1), move));
      entries.slice(fork).forEach((entry) => entry.classList.add("aside"));
      list.replaceChildren(...entries);
    });
    this.update("turn", [moves, fork, turn, list.clientHeight], () => {
      [...list.children].forEach((entry, n) => (entry.ariaCurrent = n + 1 === turn || null));
      const current = list.children[turn - 1];
      list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 + 12 : 0;
    });
  }

  showLines(lines) {
    const entries = lines.map(({ move, score, text }, n) =>
      button("move", move, element("i", "", n + 1), element("b", "", score), text),
    );
    this.one(".lines").replaceChildren(...entries);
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
  const redraw = () => page.show(model.get("_view"));
  el.append(page.root);
  redraw();
  model.on("change:_view", redraw);
  page.send("refresh");

  const ticker = setInterval(() => page.showPlayers(), 100);
  // The list can scroll to the current move only once it has a size.
  const watcher = new ResizeObserver(() => page.view && page.showMoves(page.view));
  watcher.observe(page.one(".moves"));
  return () => {
    model.off("change:_view", redraw);
    clearInterval(ticker);
    watcher.disconnect();
  };
}

export default { render };
