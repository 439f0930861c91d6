import { useState } from "preact/hooks";
import { Complaint, useTheme } from "../app/Shell";
import { ViewArea } from "../app/ViewArea";
import { Icon } from "../controls/Icon";
import { Budget } from "../input/Budget";
import { Summary } from "../result/Summary";
import { useWorkbench } from "../state/context";
import { VIEWS } from "../views/list";
import { Exercise, exerciseOf } from "./Exercise";
import { Footer } from "./Footer";
import { GraphText } from "./GraphText";
import type { EmbedOptions } from "./options";

/** The workbench as it appears inside someone else's page: one column, as high as its contents. */
export function Compact({ options, page }: { options: EmbedOptions; page: string }) {
  const workbench = useWorkbench();
  const [explains, setExplains] = useState(false);
  const views = options.views.flatMap((id) => VIEWS.filter((view) => view.id === id));
  const isOpen = workbench.inputs.source.value !== undefined;
  const { tried, revealed } = workbench.keep(exerciseOf);
  const showsPlan = isOpen && (!options.exercise || revealed.value);
  return (
    <div class="remat embed" style={useTheme()} data-explains={explains}>
      <Complaint />
      {!isOpen && !workbench.complaint.value && (
        <div class="placeholder" aria-busy="true">
          <p class="source-name">{workbench.fetching.value?.activity ?? "Opening"}…</p>
          <button type="button" class="button" onClick={workbench.stop}>
            <Icon name="stop" />
            Stop
          </button>
        </div>
      )}
      {isOpen && options.edit.length > 0 && (
        <div class="embed-inputs">
          {options.edit.includes("graph") && <GraphText />}
          {options.edit.includes("budget") && <Budget />}
        </div>
      )}
      {isOpen && options.exercise && <Exercise firstView={views[0].id} />}
      {showsPlan && <Summary offersOwnOrder={!options.exercise} />}
      {showsPlan && <ViewArea views={views} />}
      {isOpen && (
        <Footer page={page} canOpen={showsPlan || tried.value}>
          {showsPlan && (
            <button
              type="button"
              class="link"
              aria-expanded={explains}
              onClick={() => setExplains(!explains)}
            >
              Explain this step
            </button>
          )}
        </Footer>
      )}
    </div>
  );
}
