import { useRef, useState } from "preact/hooks";
import { budgetText, formatMemory, type MemoryScale } from "../model/format";
import { useWorkbench } from "../state/context";
import { SliderScale } from "./slider-scale";

interface BudgetSliderProps {
  graph: MemoryScale;
  budget?: number;
  least: number;
  fileOrderPeak: number;
  marks: { symbol: string; bytes?: number }[];
}

export function BudgetSlider({ graph, budget, least, fileOrderPeak, marks }: BudgetSliderProps) {
  const { inputs, slideTo } = useWorkbench();
  const { lanes, budget: typed } = inputs.settings.value;
  const known = marks.flatMap(({ symbol, bytes }) => (bytes === undefined ? [] : { symbol, bytes }));
  const scale = new SliderScale(least, fileOrderPeak, lanes, known);
  const { min, max } = scale;
  // The core's answer lags a drag, so the thumb stays where it was put for as long as the field agrees.
  const [dragged, setDragged] = useState<number>();
  const wanted = dragged !== undefined && budgetText(dragged, graph) === typed ? dragged : (budget ?? max);
  const value = Math.min(Math.max(wanted, min), max);
  const isPointing = useRef(false);
  const point = (isDown: boolean) => () => {
    isPointing.current = isDown;
  };

  // The input moves in bytes, so that it can stand on a mark. A key or a screen reader moves it by one.
  const onInput = (input: HTMLInputElement) => {
    const by = input.valueAsNumber - value;
    const bytes = Math.abs(by) === 1 && !isPointing.current ? scale.next(value, by) : scale.under(value + by);
    input.valueAsNumber = bytes;
    setDragged(bytes);
    slideTo(bytes);
  };
  return (
    <div class="slider">
      <input
        type="range"
        min={min}
        max={max}
        value={value}
        aria-label="Budget slider"
        aria-valuetext={formatMemory(value, graph)}
        onPointerDown={point(true)}
        onPointerUp={point(false)}
        onKeyDown={point(false)}
        onInput={({ currentTarget }) => onInput(currentTarget)}
      />
      <div class="slider-marks" aria-hidden="true">
        {scale.marks.map(({ symbol, share }) => (
          <span key={symbol} style={{ left: `${100 * share}%` }}>
            {symbol}
          </span>
        ))}
      </div>
    </div>
  );
}
