import type { Signal } from "@preact/signals";
import { IconButton } from "../controls/Icon";
import { Notice } from "../controls/Notice";
import { customProperties } from "../draw/palette";
import { useWorkbench } from "../state/context";

// What the full page and the compact layout of embeds have in common.

/** The style of the element of class `remat`. */
export function useTheme() {
  const { palette, isDark } = useWorkbench();
  return { ...customProperties(palette.value), colorScheme: isDark.value ? "dark" : "light" };
}

/** A message that the user can put away. */
export function Message({ tone, text }: { tone: "error" | "warning"; text: Signal<string | undefined> }) {
  if (!text.value) return null;
  const dismiss = () => {
    text.value = undefined;
  };
  return (
    <Notice tone={tone} actions={<IconButton icon="close" label="Dismiss" onClick={dismiss} />}>
      {text.value}
    </Notice>
  );
}

export function Complaint() {
  const { complaint, remark } = useWorkbench();
  return (
    <>
      <Message tone="error" text={complaint} />
      <Message tone="warning" text={remark} />
    </>
  );
}
