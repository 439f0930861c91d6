import type { Box, Point, Size } from "../../draw/surface";
import type { Edge } from "./diagram";

export interface LayoutRequest {
  sizes: Size[];
  edges: Edge[];
}

export interface Layout {
  size: Size;
  boxes: Box[];
  /** For each edge, the points that it passes through between its nodes. */
  bends: Point[][];
}
