import { textWidth } from "../../draw/surface";
import { endOfPath } from "../../model/modules";

/** A module's stretch of the row, in pixels. */
export interface Span {
  path: string;
  left: number;
  right: number;
}

export interface Label {
  text: string;
  left: number;
  right: number;
}

const PADDING = 4;

function asLayer({ path }: Span) {
  const [, list, number] = /^(.+)\.(\d+)$/.exec(path) ?? [];
  return list === undefined ? undefined : { list, number: Number(number) };
}

/** Labels for the spans. Layers that are too narrow for their names share one, as in "layers.0–3". */
export function labelsFor(spans: readonly Span[]): Label[] {
  const labels: Label[] = [];
  for (let next = 0; next < spans.length; ) {
    const first = spans[next++];
    const layer = asLayer(first);
    const numbers = layer ? [layer.number] : [];
    const fitted = () => {
      const ends = [...new Set([Math.min(...numbers), Math.max(...numbers)])];
      // The backward pass goes down through the layers.
      if (numbers[0] > numbers[numbers.length - 1]) ends.reverse();
      const room = spans[next - 1].right - first.left - PADDING;
      return endOfPath(layer ? `${layer.list}.${ends.join("–")}` : first.path, room / textWidth("m"));
    };
    for (; layer && !fitted() && next < spans.length; next++) {
      const other = asLayer(spans[next]);
      if (other?.list !== layer.list) break;
      numbers.push(other.number);
    }
    const text = fitted();
    if (text) labels.push({ text, left: first.left, right: spans[next - 1].right });
  }
  return labels;
}
