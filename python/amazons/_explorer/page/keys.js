// The keyboard. Jupyter takes a key in an output for a command on the cell, such as to delete it.
// So while the widget has the focus, Jupyter gets only the few keys that are listed here.

const JUPYTERS_KEYS = /^(Ctrl\+(Shift\+)?[sfbp]|Ctrl\+Shift\+c|F\d+)$/;
const RUNS_THE_CELL = /^(Ctrl|Alt|Shift)\+Enter$/;
const HISTORY_KEYS = { "Ctrl+z": ["undo"], "Ctrl+Shift+z": ["redo"], "Ctrl+y": ["redo"] };
const STEP_KEYS = {
  ArrowLeft: ["step", "-1"],
  ArrowRight: ["step", "1"],
  Home: ["go", "0"],
  End: ["end"],
};
const BOARD_KEYS = {
  ...HISTORY_KEYS,
  ...STEP_KEYS,
  Escape: ["cancel"],
  Backspace: ["undo"],
  "Shift+Backspace": ["redo"],
};

function keyName({ key, keyCode, ctrlKey, metaKey, altKey, shiftKey }) {
  const command = ctrlKey || metaKey;
  // On a keyboard that is not Latin, only the code says which shortcut is meant.
  const letter = command && keyCode >= 65 && keyCode <= 90 && String.fromCharCode(keyCode + 32);
  return [command && "Ctrl", altKey && "Alt", shiftKey && "Shift", letter || key]
    .filter(Boolean)
    .join("+");
}

class Keys {
  constructor(page) {
    this.page = page;
  }

  /** It listens on the window, to come before Jupyter does. */
  down(event) {
    const path = event.composedPath();
    this.target = path.includes(this.page.root) ? path[0] : undefined;
    if (!this.target) return;
    // Even these make Jupyter refuse the next line break or Undo, if it comes at once.
    if (/^(Shift|Control|Alt|Meta)$/.test(event.key)) return event.stopPropagation();
    const name = keyName(event);
    const inBox = this.target.matches("[type=text], [type=search], textarea");
    const isWarned = this.isWarned && this.page.notice.own;
    this.isWarned = false;
    if (JUPYTERS_KEYS.test(name)) return;
    if (!inBox && RUNS_THE_CELL.test(name)) {
      const { view, link, notice } = this.page;
      if (!view.changed || link.isLost || (isWarned && !event.repeat)) return;
      this.isWarned = true;
      notice.say("That runs the cell again, and drops your changes. Press it again to go ahead.");
      event.preventDefault();
    } else if (!event.isComposing && (inBox ? this.inBox(name) : this.onBoard(name))) {
      event.preventDefault();
    }
    event.stopPropagation();
  }

  /** A browser has one history for a whole page, so Undo in a box could reach a cell's source. */
  beforeInput(event) {
    const isStray = this.target?.matches(":focus") && event.composedPath()[0] !== this.target;
    if (!isStray || !event.inputType.startsWith("history")) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** These two say whether they have used the key. If not, the browser does as it always does. */
  inBox(name) {
    const { page, target } = this;
    const idle = target === page.boxes.typed && !target.value;
    const message = idle && (HISTORY_KEYS[name] ?? STEP_KEYS[name]);
    if (message) page.send(...message);
    else if (name.endsWith("Enter") && target.matches("input")) page.boxes.enter(target);
    else if (name === "Escape" || name === "Ctrl+Enter") page.focus();
    else return false;
    return true;
  }

  onBoard(name) {
    const { page, target } = this;
    if (target.matches("select")) {
      // A menu keeps the focus after a choice, and these keys would then change that choice.
      const message = HISTORY_KEYS[name] ?? STEP_KEYS[name];
      if (message) page.send(...message);
      return Boolean(message);
    }
    if (BOARD_KEYS[name]) page.send(...BOARD_KEYS[name]);
    else if (name.length === 1 && "abcdefghijklmnop".slice(0, page.view.files).includes(name)) {
      page.boxes.beginMove(name);
    } else return name === "Ctrl+a";
    return true;
  }
}
