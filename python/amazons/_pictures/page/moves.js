// What the explorer and a page of games share. Whatever a user wrote goes in as text.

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

class MoveList {
  constructor(list) {
    this.list = list;
  }

  /** It follows the move on show, unless the reader has scrolled away from that. */
  show(tree, id) {
    if (tree === this.tree && id === this.id) return;
    const follows = id !== this.id || Math.abs(this.offCentre()) < this.list.clientHeight / 2;
    if (tree !== this.tree) this.list.replaceChildren(...entries(JSON.parse(tree)));
    Object.assign(this, { tree, id });
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.list.querySelector(`[data-value="${id}"]`)?.setAttribute("aria-current", "true");
    if (follows) this.centre();
  }

  offCentre() {
    const current = this.list.querySelector("[aria-current]");
    const top = (part) => part.getBoundingClientRect().top;
    return current
      ? top(current) - top(this.list) - this.list.clientHeight / 2 + 12
      : -this.list.scrollTop;
  }

  centre() {
    this.list.scrollTop += this.offCentre();
  }
}

function saveFile(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(element("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
