import { Field } from "../controls/Field";
import { IntegerInput } from "../controls/NumberInput";
import { useWorkbench } from "../state/context";
import { readDims, writeDims } from "../state/dims";

const LARGEST_DIMENSION = 2 ** 31 - 1;

/** The size of one of an ONNX model's free dimensions. */
export function DimField({ name }: { name: string }) {
  const { inputs } = useWorkbench();
  const dims = new Map(Object.entries(readDims(inputs.settings.value.dims) ?? {}));
  const change = (size?: number) => {
    if (size === undefined) dims.delete(name);
    else dims.set(name, size);
    inputs.typeSettings({ dims: writeDims(Object.fromEntries(dims)) });
  };
  return (
    <Field label={name}>
      {(attributes) => (
        <IntegerInput
          {...attributes}
          min={0}
          max={LARGEST_DIMENSION}
          placeholder="Size of this dimension"
          value={dims.get(name) ?? null}
          onChange={change}
          onClear={() => change()}
        />
      )}
    </Field>
  );
}
