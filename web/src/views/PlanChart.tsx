import { useMemo } from "preact/hooks";
import { Chart, type Hit } from "../controls/Chart";
import { Legend } from "../controls/Legend";
import { Segmented } from "../controls/Segmented";
import { ZoomButtons } from "../controls/ZoomButtons";
import { crisp, drawBottomAxis, spacingFor, stepTicks, timeTicks } from "../draw/axes";
import type { LegendKeys } from "../draw/legend";
import { areaUnder, memoryOutline } from "../draw/memory-outline";
import type { Palette } from "../draw/palette";
import { clamp, type Range, Scale } from "../draw/scale";
import { type Box, contains, type Drawing, type Point, type Size, type Surface } from "../draw/surface";
import { axisOf, type PlanAxis } from "../model/plan-axis";
import type { PlanModel } from "../model/plan-model";
import { useWorkbench } from "../state/context";

const MARGIN = { left: 72, right: 16, top: 6, bottom: 24 };

/** Where a drawing on the shared axis goes. */
export interface Frame {
  /** The room above the axis. Its left margin is for the drawing's own labels. */
  plot: Box;
  /** From positions on the axis to pixels. */
  x: Scale;
  axis: PlanAxis;
  cursor?: number;
}

export type FrameDrawing = (surface: Surface, frame: Frame, palette: Palette) => void;

export interface Layers {
  draw: FrameDrawing;
  /** For labels that the cursor's line should not strike through. */
  drawOverCursor?: FrameDrawing;
}

export function frameFor({ width, height }: Size, axis: PlanAxis, range: Range, cursor?: number): Frame {
  const plot = {
    x: MARGIN.left,
    y: MARGIN.top,
    width: Math.max(width - MARGIN.left - MARGIN.right, 1),
    height: Math.max(height - MARGIN.top - MARGIN.bottom, 1),
  };
  return { plot, x: new Scale(range, { from: plot.x, to: plot.x + plot.width }), axis, cursor };
}

/** The whole picture: the cursor, the view's own drawing and the axis. */
export function drawInFrame(surface: Surface, frame: Frame, palette: Palette, layers: Layers) {
  const { plot, x, axis, cursor } = frame;
  if (cursor !== undefined) {
    const [left, right] = [x.toNearPixel(axis.start(cursor)), x.toNearPixel(axis.end(cursor))];
    const band = { ...plot, x: left, width: right - left };
    surface.clipped(plot, () => surface.rect(band, { fill: palette.hover }));
  }
  layers.draw(surface, frame, palette);
  const spacing = spacingFor(x.values.to);
  const ticks = axis.kind === "time" ? timeTicks(x, spacing, axis.model.graph) : stepTicks(x, spacing);
  const bottom = plot.y + plot.height;
  drawBottomAxis(surface, plot, ticks, palette);
  surface.text(axis.kind === "time" ? "Time" : "Step", 16, bottom + 13, {
    colour: palette.textMuted,
    bold: true,
  });
  const at = cursor === undefined ? -1 : crisp(x.toPixel(axis.start(cursor)));
  const inSight = at >= plot.x && at <= plot.x + plot.width + 1;
  if (inSight) surface.path([at, plot.y, at, bottom], { stroke: palette.text });
  layers.drawOverCursor?.(surface, frame, palette);
}

interface PlanChartProps extends Layers {
  model: PlanModel;
  /** Names the picture in the Export menu. */
  name: string;
  /** What it shows, for those who cannot see it. */
  label: string;
  /** Only points inside the plot are asked about. */
  hitAt: (at: Point, frame: Frame) => Hit | undefined;
  legend: LegendKeys;
}

/** A chart on the axis that all views share, with its toolbar, cursor, zoom, pan and minimap. */
export function PlanChart({ model, name, label, hitAt, legend, ...layers }: PlanChartProps) {
  const { focus } = useWorkbench();
  const axis = axisOf(model, focus.axisKind.value);
  const range = focus.range.value;
  const cursor = focus.cursor.value;
  const frameOf = (size: Size) => frameFor(size, axis, range, cursor);
  return (
    <>
      <div class="toolbar">
        <Segmented
          label="Axis"
          options={{ time: "Time", steps: "Steps" }}
          value={axis.kind}
          onChange={focus.setAxis}
        />
        <Legend keys={legend} />
        <ZoomButtons zoom={focus.zoom} reset={focus.showAll} />
      </div>
      <div class="plan-chart" data-from={range.from} data-to={range.to}>
        <Chart
          label={label}
          picture={{ name, legend }}
          drawing={(surface, size, palette) => drawInFrame(surface, frameOf(size), palette, layers)}
          hitAt={(at, size) => (contains(frameOf(size).plot, at) ? hitAt(at, frameOf(size)) : undefined)}
          gestures={(size) => {
            const { plot } = frameOf(size);
            return {
              pan: (by) => focus.pan(-by.x / plot.width),
              zoom: (factor, at) => focus.zoom(factor, at && clamp((at.x - plot.x) / plot.width, 0, 1)),
              reset: focus.showAll,
            };
          }}
        />
        <Minimap axis={axis} />
      </div>
    </>
  );
}

/** The whole plan in small, with the stretch on show framed. */
function Minimap({ axis }: { axis: PlanAxis }) {
  const { focus } = useWorkbench();
  const scaleOf = (size: Size) => frameFor(size, axis, { from: 0, to: axis.extent }).x;
  const drawing = useMemo((): Drawing => {
    return (surface, size, palette) => {
      const y = new Scale({ from: 0, to: axis.model.replay.peak }, { from: size.height - 5, to: 5 });
      surface.path(areaUnder(memoryOutline(axis, scaleOf(size), y), y.pixels.from), { fill: palette.line });
    };
  }, [axis]);
  const { from, to } = focus.range.value;
  const moveTo = (at: Point, size: Size) => focus.centreOn(scaleOf(size).toValue(at.x));
  return (
    <Chart
      class="minimap"
      label="Minimap"
      drawing={drawing}
      hitAt={(at, size) => ({ pick: () => moveTo(at, size) })}
      gestures={(size) => ({ pan: (_, at) => moveTo(at, size) })}
      overlay={(size) => {
        const [left, right] = [from, to].map((value) => scaleOf(size).toPixel(value));
        return <div class="minimap-window" style={{ left: `${left}px`, width: `${right - left}px` }} />;
      }}
    />
  );
}
