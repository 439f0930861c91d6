import { useMemo } from "preact/hooks";
import type { Graph } from "remat";
import { Notice } from "../../controls/Notice";
import { useAsync } from "../../controls/use-async";
import { asSentence } from "../../model/format";
import { useWorkbench } from "../../state/context";
import { usePipelineSettings } from "./settings";

/** Says what the bandwidth was taken to mean, since a bare number counts in the graph's own unit of time. */
export function BandwidthNote({ graph }: { graph: Graph }) {
  const { remat } = useWorkbench();
  const [{ bandwidth }, change] = usePipelineSettings();
  const text = bandwidth.trim();
  const subject = useMemo(() => (text ? { graph, text } : undefined), [graph, text]);
  const read = useAsync(subject, () => remat.readBandwidth(graph, text));
  const { meaning, diagnostics = [] } = (subject && read?.input === subject && read.value) || {};
  if (!meaning) return null;
  if (diagnostics.length === 0) return <p class="hint bandwidth-note">Transfers go at {meaning}.</p>;
  const perSecond = `${text} B/s`;
  const mend = (
    <button type="button" class="button" onClick={() => change({ bandwidth: perSecond })}>
      Use {perSecond}
    </button>
  );
  return (
    <Notice tone="warning" actions={mend}>
      {asSentence(diagnostics[0].message)}
    </Notice>
  );
}
