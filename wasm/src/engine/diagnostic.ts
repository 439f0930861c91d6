export interface Diagnostic {
  severity: "warning" | "error";
  /** From 1, or 0 when the message is about no one place. */
  line: number;
  /** In Unicode code points from 1, or 0 with no line. */
  column: number;
  message: string;
}
