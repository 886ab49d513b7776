// A page of games. It knows no rules: it moves sprites that Python has drawn (page.py).

const KEYS = {
  ArrowLeft: ["step", -1],
  ArrowRight: ["step", 1],
  Home: ["go", 0],
  End: ["end"],
  PageUp: ["neighbour", -1],
  PageDown: ["neighbour", 1],
};
const PIXELS_IN_A_SWIPE = 40;

const data = JSON.parse(document.getElementById("amazons-games").textContent);
const one = (selector) => document.querySelector(selector);

/** Adds a line's positions to `nodes`, each with the one before it and the next in its line. */
function link(line, parent, nodes) {
  let last;
  for (const [id, turn, move, , , , asides] of line) {
    for (const aside of asides) link(aside, last, nodes);
    if (last && !move) continue;
    nodes.set(id, { id, turn, move, parent: last ?? parent });
    if (last) last.next = nodes.get(id);
    last = nodes.get(id);
  }
  return nodes;
}

function chain(node, way) {
  const found = [];
  for (; node; node = node[way]) found.push(node);
  return found;
}

function picture({ board, squares }, moves) {
  const { empty, width, height, corner, square, pieces } = data.boards[board];
  const place = (name) => [name.charCodeAt(0) - 97, height - name.slice(1)];
  const index = ([x, y]) => y * width + x;
  const put = (sprite, [x, y]) =>
    `<g transform="translate(${corner[0] + square * x} ${corner[1] + square * y})">${sprite}</g>`;
  const cells = [...squares];
  let trail = "";
  for (const move of moves) {
    const [from, to, arrow] = move.split(/\W/).map(place);
    [cells[index(to)], cells[index(from)]] = [cells[index(from)], "."];
    cells[index(arrow)] = move === moves.at(-1) ? "fresh" : "*";
    const offset = (a, b) => [b[0] - a[0], b[1] - a[1]];
    trail = put(data.flights[offset(to, arrow)], to) + put(data.ways[offset(from, to)], from);
  }
  const sprites = cells.map((cell, n) =>
    cell === "." ? "" : put(pieces[cell], [n % width, Math.floor(n / width)]),
  );
  return empty.replace("</svg>", `${trail}${sprites.join("")}</svg>`);
}

class Viewer {
  constructor() {
    this.list = new MoveList(one(".moves"));
    one(".games").replaceChildren(...data.games.map((game) => new Option(game.label)));
    one(".shelf").hidden = data.games.length < 2;
    this.open(0);
  }

  open(index) {
    if (!data.games[index]) return;
    const game = (this.game = data.games[index]);
    this.index = one(".games").selectedIndex = index;
    this.nodes = link(JSON.parse(game.tree), undefined, new Map());
    this.main = chain(this.nodes.get(0), "next");
    document.title = game.label;
    [one(".white .name").textContent, one(".black .name").textContent] = game.names;
    one(".status").textContent = game.result;
    one(".about").textContent = game.about;
    one(".graph").innerHTML = game.graph;
    one(".graph").hidden = !game.graph;
    this.node(0);
  }

  /** Each of these is named by a control's `data-do`. */
  node(id) {
    const node = this.nodes.get(id);
    this.line = [...chain(node.parent, "parent").reverse(), ...chain(node, "next")];
    this.go(node.turn);
  }

  go(turn) {
    const { game, line, main } = this;
    const last = line.length - 1;
    this.turn = turn = Math.min(Math.max(turn, 0), last);
    const moves = line.slice(1, turn + 1).map((node) => node.move);
    one(".board").innerHTML = picture(game, moves);
    one("[data-text=place]").textContent = `${turn} / ${last}`;
    Object.assign(one("[type=range]"), { max: last, value: turn });
    one(".white").classList.toggle("due", (game.first + turn) % 2 === 0 && turn < last);
    one(".black").classList.toggle("due", (game.first + turn) % 2 === 1 && turn < last);
    one(".cursor")?.setAttribute("d", main[turn] === line[turn] ? `M${turn} 0V100` : "");
    this.list.show(game.tree, line[turn].id);
  }

  /** Going back past the start of a side line leaves it. */
  step(way) {
    this.node((this.line[this.turn + way] ?? this.line[this.turn]).id);
  }

  end() {
    this.go(Infinity);
  }

  neighbour(way) {
    this.open(this.index + way);
  }

  download() {
    saveFile("games.sgf", "application/x-go-sgf", data.sgf);
  }
}

function listen(viewer) {
  let pressed;
  addEventListener("click", ({ target }) => {
    const control = target.closest("[data-do]");
    if (control?.closest(".graph") || control?.dataset.do === "go") viewer.line = viewer.main;
    if (control) viewer[control.dataset.do](Number(control.dataset.value));
  });
  addEventListener("keydown", (event) => {
    const [action, value] = KEYS[event.key] ?? [];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (action === "go") viewer.line = viewer.main;
    viewer[action](value);
  });
  one(".games").onchange = ({ target }) => viewer.open(target.selectedIndex);
  one("[type=range]").oninput = ({ target }) => viewer.go(Number(target.value));
  one(".board").onpointerdown = (event) => (pressed = event.clientX);
  one(".board").onpointerup = ({ clientX }) => {
    if (Math.abs(clientX - pressed) > PIXELS_IN_A_SWIPE) viewer.step(Math.sign(pressed - clientX));
  };
}

if (data.games.length) listen(new Viewer());
else one(".amazons-explorer").textContent = "This page has no games.";
