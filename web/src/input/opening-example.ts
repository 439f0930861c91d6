import type { Source } from "../state/inputs";

/** Written out, so that there is something to read even if the solver fails to load. */
export const OPENING_EXAMPLE: Source = {
  name: "Worked example 1",
  origin: "example",
  parameters: { example: "worked1" },
  content: `F 350 rule=overlap
# id name k inputs run out time
  0  A    0        100 100 10
  1  B    0        100 100  5
  2  C    0        100 100  5
  3  D    3 0 1 2   50 100  2
  4  E    1 3      100 100  2
  5  F    3 0 4 2   50 100  2
`,
};
