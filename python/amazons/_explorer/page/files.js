// Opening and saving records, and the menu of their games.

// Jupyter's server closes the connection at a message of 10 MB.
const LARGEST_RECORD = 8 << 20;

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
    this.games.onchange = () => page.send("game", this.games.value);
  }

  async open(name, record) {
    if (record.size <= LARGEST_RECORD) this.page.send("open", name, [await record.arrayBuffer()]);
    else
      this.page.notice.say(
        "That is over 8 MB. In a cell, set explorer.studies = amazons.read(path).",
      );
  }

  /** Every view of the widget hears the answer to Download, and only the one that asked saves it. */
  save(sgf) {
    if (!this.isWanted) return;
    this.isWanted = false;
    const href = URL.createObjectURL(new Blob([sgf], { type: "application/x-go-sgf" }));
    Object.assign(element("a", ""), { href, download: "study.sgf" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  show(view, labels) {
    if (labels !== this.labels) {
      this.games.replaceChildren(...labels.map((label) => new Option(label, parseInt(label) - 1)));
    }
    // After any answer, since a game that was chosen may have been refused.
    if (labels !== this.labels || view.heard !== this.heard) this.games.value = view.game;
    this.page.update(this.games, view.game, (game) => (this.games.value = game));
    [this.labels, this.heard] = [labels, view.heard];
    this.page.update("choices", view.choices, (choices) => {
      this.page
        .one(".choices")
        .replaceChildren(...choices.map((label) => button("choice", label, label)));
    });
  }
}
