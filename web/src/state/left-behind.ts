const MOST_KEPT = 20;

/** Editors give all line ends as one kind. */
const asEdited = (text: string) => text.replace(/\r\n?/g, "\n");

/** The graphs that were open earlier, by their texts, so that Undo in the editor brings back more than the text. */
export class LeftBehind<Work> {
  /** The last to be left comes first. */
  private entries: { text: string; work: Work }[] = [];

  add(written: string, work: Work) {
    const text = asEdited(written);
    this.entries = [{ text, work }, ...this.entries.filter((entry) => entry.text !== text)].slice(
      0,
      MOST_KEPT,
    );
  }

  find(written: string, among: "all" | "last"): Work | undefined {
    const text = asEdited(written);
    return this.entries.slice(0, among === "all" ? MOST_KEPT : 1).find((entry) => entry.text === text)?.work;
  }

  get last(): Work | undefined {
    return this.entries[0]?.work;
  }
}
