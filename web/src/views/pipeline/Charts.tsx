import type { CurvePoint, PipelineStage } from "remat";
import { Chart } from "../../controls/Chart";
import { Facts } from "../../controls/Facts";
import { Legend } from "../../controls/Legend";
import type { LegendKeys } from "../../draw/legend";
import type { Palette } from "../../draw/palette";
import type { Drawing } from "../../draw/surface";
import { formatCount, formatMemory, formatNumber } from "../../model/format";
import { useWorkbench } from "../../state/context";
import { timelinePaints } from "../timeline/paints";
import { barsHeight, drawBars, partPaints, partTimes, stageAt } from "./bars";
import { drawCurve, pointNear } from "./curve";
import { MAX_STAGES, usePipelineSettings } from "./settings";
import type { Pipeline } from "./task";
import { formatCost } from "./words";

const PICTURE = { barsWidth: 600, curveWidth: 420 };

const barKeys = (palette: Palette): LegendKeys =>
  Object.fromEntries(Object.entries(partPaints(palette)).map(([part, box]) => [part, { box }]));

const curveKeys = (palette: Palette): LegendKeys => ({
  "Best found": { line: { stroke: palette.accent, strokeWidth: 2 } },
  "Even split with free transfers": { line: timelinePaints(palette).fileOrder },
});

/** Both charts side by side, for export. */
function pictureOf(pipeline: Pipeline, palette: Palette) {
  const { stages, curve } = pipeline.partition;
  const height = barsHeight(stages.length) + 40;
  const drawing: Drawing = (surface, _, palette) => {
    drawBars(surface, { width: PICTURE.barsWidth, height }, palette, pipeline);
    if (curve.length === 0) return;
    surface.transformed({ x: PICTURE.barsWidth, y: 0 }, 1, () =>
      drawCurve(surface, { width: PICTURE.curveWidth, height }, palette, pipeline),
    );
  };
  const width = PICTURE.barsWidth + (curve.length > 0 ? PICTURE.curveWidth : 0);
  const legend = { ...barKeys(palette), ...(curve.length > 0 && curveKeys(palette)) };
  return { name: "Pipeline", drawing, size: { width, height }, legend };
}

export function Charts({ pipeline }: { pipeline: Pipeline }) {
  const palette = useWorkbench().palette.value;
  const [, change] = usePipelineSettings();
  const { problem } = pipeline;
  const { stages, curve, bottleneck } = pipeline.partition;
  const slowest = stages.findIndex(({ cost }) => cost === bottleneck) + 1;
  const describe = (point: CurvePoint) => `${point.stages}: ${formatCost(point.bottleneck, problem.graph)}`;
  return (
    <div class="pipeline-charts">
      <div class="pipeline-bars" style={{ minHeight: `${barsHeight(stages.length)}px` }}>
        <Legend keys={barKeys(palette)} />
        <Chart
          label={`Pipeline of ${formatCount(stages.length, "stage")}; the bottleneck is stage ${slowest}`}
          picture={pictureOf(pipeline, palette)}
          drawing={(surface, size, palette) => drawBars(surface, size, palette, pipeline)}
          hitAt={({ y }, size) => {
            const index = stageAt(y, stages.length, size);
            const stage: PipelineStage | undefined = stages[index];
            return stage && { tooltip: <StageTip index={index} pipeline={pipeline} /> };
          }}
        />
      </div>
      <div class="pipeline-curve">
        {curve.length > 0 && (
          <>
            <Legend keys={curveKeys(palette)} />
            <Chart
              label={`Bottleneck against stages. ${curve.map(describe).join("; ")}`}
              drawing={(surface, size, palette) => drawCurve(surface, size, palette, pipeline)}
              hitAt={({ x }, size) => {
                const point = pointNear(x, pipeline, size);
                const facts = {
                  Stages: point.stages,
                  Bottleneck: formatCost(point.bottleneck, problem.graph),
                };
                const pick = () => change({ stages: Math.min(point.stages, MAX_STAGES) });
                return { tooltip: <Facts facts={facts} />, pick };
              }}
            />
          </>
        )}
      </div>
    </div>
  );
}

function StageTip({ index, pipeline: { problem, partition } }: { index: number; pipeline: Pipeline }) {
  const stage = partition.stages[index];
  const times = Object.entries(partTimes(stage, problem.bandwidth));
  return (
    <>
      <b>Stage {index + 1}</b>
      <Facts
        facts={{
          Operators: formatNumber(stage.ops.length),
          ...Object.fromEntries(
            times.map(([part, time]) => [part, time > 0 && formatCost(time, problem.graph)]),
          ),
          Cost: formatCost(stage.cost, problem.graph),
          Peak: stage.peak !== undefined && formatMemory(stage.peak, problem.graph),
        }}
      />
    </>
  );
}
