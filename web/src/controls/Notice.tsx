import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface NoticeProps {
  tone: "error" | "warning" | "good" | "question";
  children: ComponentChildren;
  actions?: ComponentChildren;
}

export function Notice({ tone, children, actions }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {tone !== "question" && <Icon name={tone === "good" ? "check" : "warning"} />}
      <div class="notice-text">{children}</div>
      {actions && <div class="notice-actions">{actions}</div>}
    </div>
  );
}

/** Stands where a view has nothing to show. */
export function Placeholder({ children }: { children: ComponentChildren }) {
  return <div class="placeholder">{children}</div>;
}
