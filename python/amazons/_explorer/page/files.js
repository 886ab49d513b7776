// Opening and saving records, and the menu of their games.

// Jupyter's server closes the connection at a message of 10 MB.
const LARGEST_RECORD = 8 << 20;
const SGF_NODE = /;(?:[A-Z]+(?:\[(?:\\.|[^\]\\])*\])+)*/gs;

/** A record with more words after its `wanted`th move. Readers join a node without a move to that. */
function withWords(record, wanted, words) {
  let moves = -1;
  return record.replace(SGF_NODE, (node) => {
    const isPosition = moves < 0 || /^;[BW]\[/.test(node);
    const isWanted = isPosition && ++moves === wanted;
    return isWanted ? `${node};C[${words.replace(/[\\\](]/g, "\\$&")}]` : node;
  });
}

class Files {
  constructor(page) {
    this.page = page;
    this.games = page.one(".games");
    const chooser = page.one("[type=file]");
    page.one(".paste").onclick = () =>
      this.open("the text", new Blob(["\ufeff", page.one(".record").value]));
    page.one(".choose").onclick = () => chooser.click();
    chooser.onchange = async () => {
      if (chooser.files.length) await this.open(chooser.files[0].name, chooser.files[0]);
      chooser.value = "";
    };
    for (const control of page.all(".download")) control.onclick = () => this.saveRecords();
    this.games.onchange = () => page.send("game", this.games.value);
  }

  async open(name, record) {
    if (record.size <= LARGEST_RECORD) this.page.send("open", name, [await record.arrayBuffer()]);
    else
      this.page.notice.say(
        "That is over 8 MB. In a cell, set explorer.studies = amazons.read(path).",
      );
  }

  /** From the page's own copy (backup.py), with any words that the kernel has not heard. */
  saveRecords() {
    const { parts, link, boxes } = this.page;
    const records = Object.assign([...parts.originals], parts.others);
    records[link.view.game] = parts.record;
    for (const [box, before] of [[boxes.comment, 0], [boxes.preface, 1]]) {
      const place = link.view.order - before;
      if (box.unheard) records[link.view.game] = withWords(records[link.view.game], place, box.unheard);
    }
    saveFile("study.sgf", "application/x-go-sgf", records.join(""));
  }

  /** Every view of the widget hears the kernel's answer, and only the one that asked saves it. */
  savePage(html) {
    if (this.isWanted) saveFile("study.html", "text/html", html);
    this.isWanted = false;
  }

  show(view, labels) {
    // The game on show names the menu, but is in its list only if it fits the search.
    const isNew = labels !== this.labels || view.title !== this.title;
    if (isNew) {
      const option = (label) => new Option(label, parseInt(label) - 1);
      const own = Object.assign(option(view.title), { hidden: true });
      this.games.replaceChildren(...labels.map(option), ...(labels.includes(view.title) ? [] : [own]));
    }
    // After any answer, since a game that was chosen may have been refused.
    if (isNew || view.heard !== this.heard) this.games.value = view.game;
    Object.assign(this, { labels, title: view.title, heard: view.heard });
    this.page.update("choices", view.choices, (choices) => {
      this.page
        .one(".choices")
        .replaceChildren(...choices.map((label) => button("choice", label, label)));
    });
  }
}
