// The explorer's page. It sends clicks to Python and shows the view that comes back (view.py).

// A double click does the others once: its second half would land on something new.
const REPEATABLE = ["step", "undo", "redo", "mistake", "neighbour", "show", "misere", "teams", "more"];

// Each is a trait of the widget, and travels only when it changes.
const PARTS = ["view", "tree", "games", "originals", "others", "record"];

function clockFace(seconds) {
  if (seconds < 10) return `0:0${(Math.floor(seconds * 10) / 10).toFixed(1)}`;
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

class Page {
  constructor(model) {
    this.root = element("div", "amazons-explorer");
    this.root.innerHTML = model.get("_html");
    this.root.tabIndex = 0;
    this.slider = this.one("[type=range]");
    this.shown = new Map();
    this.parts = {};
    this.link = new Link(model, () => this.draw());
    this.notice = new Notice(this);
    this.boxes = new Boxes(this);
    this.files = new Files(this);
    this.moves = new MoveList(this.one(".moves"));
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

  focus() {
    this.root.focus({ preventScroll: true });
  }

  send(action, value, buffers) {
    this.files.isWanted ||= action === "page";
    this.notice.say("");
    this.link.send(action, value, buffers);
  }

  receive({ view, html, ...parts }) {
    if (view?.pictures) this.link.hear(view);
    if (html) this.files.savePage(html);
    Object.assign(this.parts, parts);
    // The parts of one change come one by one, and are drawn together.
    this.drawing ??= Promise.resolve().then(() => {
      this.drawing = undefined;
      this.draw();
    });
  }

  listen() {
    const press = (event, selector) => {
      const control = event.target.closest(selector);
      if (!control || event.button) return;
      const { do: action, value } = control.dataset;
      if (event.detail < 2 || REPEATABLE.includes(action)) this.send(action, value);
      if (event.type !== "click" || event.detail) this.focus();
    };
    this.root.addEventListener("pointerdown", (event) => {
      this.isPressed = !event.button && event.target.closest("button:enabled") !== null;
      press(event, "rect[data-do]");
    });
    this.root.addEventListener("click", (event) => press(event, "button[data-do]"));
    this.root.addEventListener("pointerover", () => this.showPointed());
    this.root.addEventListener("pointerleave", () => this.showPointed());
    this.slider.oninput = () => this.send("go", this.slider.value);
    for (const menu of this.all("[data-menu]")) {
      menu.onchange = () => this.send(menu.dataset.menu, String(menu.selectedIndex));
    }
  }

  /** The click comes after the release, so the drawing that was held back waits for that too. */
  release() {
    if (!this.isPressed) return;
    this.isPressed = false;
    setTimeout(() => this.draw());
  }

  /** Calls `draw` only if `data` is new, so that the rest keeps its focus and its scrolling. */
  update(part, data, draw) {
    const text = JSON.stringify(data);
    if (this.shown.get(part) !== text) draw(data);
    this.shown.set(part, text);
  }

  /** Nothing changes while a button is held: one that is rebuilt or moved would lose its click. */
  draw() {
    if (this.isPressed || !this.link.view) return;
    const view = (this.view = this.link.view);
    const focused = this.one(":focus");
    this.root.classList.toggle("lost", this.link.isLost);
    for (const part of this.all("[data-when]")) {
      part.hidden = !part.dataset.when.split(" ").every((word) => view.when.includes(word));
    }
    for (const part of this.all("[data-picture]")) {
      this.update(part, view.pictures[part.dataset.picture], (svg) => (part.innerHTML = svg));
    }
    for (const part of this.all("[data-text]")) {
      this.update(part, view.texts[part.dataset.text], (text) => (part.textContent = text));
    }
    for (const menu of this.all("[data-menu]")) {
      this.update(menu, view.menus[menu.dataset.menu], ([labels, index]) => {
        menu.replaceChildren(...labels.map((label) => new Option(label)));
        menu.selectedIndex = index;
      });
    }
    this.update("lines", view.lines, (all) =>
      this.one(".lines").replaceChildren(...engineLines(all)),
    );
    this.update("book", view.book, (book) => book && showBook(this.one(".book"), book));
    this.boxes.show(view);
    this.files.show(view, this.parts.games);
    this.moves.show(this.parts.tree, view.node[0]);
    this.showControls(view);
    this.showPointed();
    this.showPlayers();
    this.notice.show();
    // A control that is gone or disabled would hand the keys to Jupyter.
    if (focused && (focused.disabled || !focused.offsetParent)) this.focus();
  }

  showControls({ pressed, disabled, node: [id], turns: [turn, last] }) {
    const { isLost } = this.link;
    for (const control of this.all(
      "button[data-do]:not(.moves *, .lines *, .book *), [data-menu]",
    )) {
      const { do: action, value, menu } = control.dataset;
      const name = action === "delete" ? action : [menu, action, value].filter(Boolean).join(":");
      control.disabled = isLost || disabled.includes(name);
      control.ariaPressed = pressed.includes(name) ? "true" : null;
    }
    this.one("[data-do=delete]").dataset.value = id;
    // Their words can still be copied.
    for (const box of isLost ? this.all("input, textarea") : []) box.readOnly = true;
    this.slider.max = last;
    if (!this.slider.matches(":active")) this.slider.value = turn;
  }

  /** Lights the squares of the move under the pointer, in the book or the engine's lines. */
  showPointed() {
    const squares = this.one("[data-do=move]:hover")?.dataset.value.split(/\W/) ?? [];
    for (const square of this.all(".board rect[data-do]")) {
      square.classList.toggle("pointed", squares.includes(square.dataset.value));
    }
  }

  /** Python keeps the time. Between its views, the running clock is only counted down here. */
  showPlayers() {
    const { view, received, isLost, isCut } = this.link;
    if (!view || isLost || isCut) return;
    const passed = (performance.now() - received) / 1000;
    view.players.forEach(({ name, due, seconds, running }, side) => {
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
  const keys = new Keys(page);
  const fromModel = {
    "msg:custom": (message) => page.receive(message),
    // A model is live from the first, so the only change is the end of that.
    comm_live_update: () => page.link.lose(),
  };
  const fromWindow = {
    keydown: (event) => keys.down(event),
    beforeinput: (event) => keys.beforeInput(event),
    pointerup: () => page.release(),
    pointercancel: () => page.release(),
    contextmenu: () => page.release(),
    scroll: () => page.notice.place(),
  };
  const standby = `.amazons-standby[title="${model.get("_standby")}"]`;
  const hiding = `${standby}, .jp-OutputArea-child:has(${standby}) { display: none; }`;
  el.append(page.root, element("style", "", hiding));
  for (const part of PARTS) {
    fromModel[`change:_${part}`] = () => page.receive({ [part]: model.get(`_${part}`) });
    fromModel[`change:_${part}`]();
  }
  for (const [event, handler] of Object.entries(fromModel)) model.on(event, handler);
  for (const [event, handler] of Object.entries(fromWindow)) addEventListener(event, handler, true);
  page.send("refresh");

  const ticker = setInterval(() => {
    page.link.watch();
    page.showPlayers();
    page.notice.show();
    page.link.askIfLate();
  }, 100);
  // The list can scroll to the current move only once it has a size.
  const watcher = new ResizeObserver(() => {
    page.moves.centre();
    page.notice.place();
  });
  watcher.observe(page.moves.list);
  return () => {
    for (const [event, handler] of Object.entries(fromModel)) model.off(event, handler);
    for (const [event, handler] of Object.entries(fromWindow))
      removeEventListener(event, handler, true);
    page.link.close();
    clearInterval(ticker);
    watcher.disconnect();
  };
}

export default { render };
