// The engine's lines and the book.

function engineLines(lines) {
  return lines.map(({ move, score, text }, n) =>
    button("move", move, element("i", "", n + 1), element("b", "", score), text),
  );
}

function resultsBar(results) {
  const [white, undecided, black] = results;
  const parts = ["white", "undecided", "black"].map((side, n) => {
    const share = (100 * results[n]) / (white + undecided + black);
    const part = element("span", side, share >= 17 ? `${Math.round(share)}%` : "");
    part.style.width = `${share}%`;
    return part;
  });
  const title = `White won ${white}, Black won ${black}, undecided ${undecided}`;
  return Object.assign(element("span", "bar", ...parts), { title });
}

/** The lists keep their scrolling for as long as the position stays. */
function showBook(panel, { position, summary, moves, games }) {
  const fill = (selector, [rows, more], entry, rest) => {
    const list = panel.querySelector(selector);
    const top = panel.dataset.position === position ? list.scrollTop : 0;
    list.replaceChildren(...rows.map(entry), ...(more ? [rest(more)] : []));
    list.scrollTop = top;
  };
  const moveEntry = ([move, count, results]) => {
    const parts = [element("span", "move", move), element("i", "", count), resultsBar(results)];
    return button("move", move, ...parts);
  };
  const gameEntry = ([place, outcome, players, remark]) => {
    const parts = [
      element("b", "", outcome),
      element("span", "name", players),
      element("i", "", remark),
    ];
    return Object.assign(button("visit", place, ...parts), { title: players });
  };
  panel.querySelector(".summary").textContent = summary;
  fill(".book-moves", moves, moveEntry, (more) => element("p", "quiet", more));
  fill(".book-games", games, gameEntry, (more) => button("more", "", more));
  panel.dataset.position = position;
}
