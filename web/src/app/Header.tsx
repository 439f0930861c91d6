import { useState } from "preact/hooks";
import { Dialog } from "../controls/Dialog";
import { FileButton } from "../controls/FileButton";
import { Icon, IconButton } from "../controls/Icon";
import { Lazy } from "../controls/Lazy";
import { ExportMenu } from "../export/ExportMenu";
import { MyGraphs } from "../session/MyGraphs";
import { useOpener } from "../session/use-opener";
import { useWorkbench } from "../state/context";
import logo from "./logo.svg";
import { ShareButtons } from "./ShareButtons";

const loadGallery = () => import("../input/Gallery");

export function Header() {
  const workbench = useWorkbench();
  const open = useOpener();
  const [galleryIsOpen, setGalleryIsOpen] = useState(false);
  const isDark = workbench.isDark.value;
  const switchTheme = () => {
    const backToSystem = isDark !== workbench.systemIsDark.value;
    workbench.theme.value = backToSystem ? "system" : isDark ? "light" : "dark";
  };
  return (
    <header class="masthead">
      <img src={logo} alt="" width="24" height="24" />
      <h1>Remat</h1>
      <p class="tagline truncate">Fit a computation graph into a memory budget</p>
      <MyGraphs />
      <button type="button" class="button" onClick={() => setGalleryIsOpen(true)}>
        <Icon name="gallery" />
        <span class="caption">Examples</span>
      </button>
      <FileButton label="Open" onFile={(file) => open([file])} />
      <ExportMenu />
      <ShareButtons />
      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? "Light theme" : "Dark theme"}
        onClick={switchTheme}
      />
      {galleryIsOpen && (
        <Dialog title="Examples" onClose={() => setGalleryIsOpen(false)}>
          {(close) => <Lazy load={loadGallery} props={{ close }} />}
        </Dialog>
      )}
    </header>
  );
}
