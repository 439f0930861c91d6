import { useViewSettings } from "../../state/context";

export const VIEW = "pipeline";
export const MAX_STAGES = 1024;

export const DEFAULTS = {
  stages: 4,
  /** As typed. Blank means that transfers are free. */
  bandwidth: "",
  /** As typed. Blank means no limit. */
  stageBudget: "",
  showGraph: false as boolean,
  /** The last result, as `saved.ts` writes it, so that a link shows that very partition. */
  result: "",
};

export const usePipelineSettings = () => useViewSettings(VIEW, DEFAULTS);
