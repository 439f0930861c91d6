import { useWorkbench } from "../state/context";
import { useSession } from "./context";

/** Opens what the user drops or chooses. The code for that is fetched when it is first needed. */
export function useOpener() {
  const workbench = useWorkbench();
  const { library } = useSession();
  return (files: File[]) =>
    workbench.attempt(`${files[0].name} could not be opened`, async () =>
      (await import("./files")).openFiles(workbench, library, files),
    );
}
