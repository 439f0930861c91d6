import { fetchSiteFile } from "../share/fetch-source";
import type { Source } from "../state/inputs";

export interface RealModel {
  /** Its file is public/models/NAME.json.gz, which python/scripts/gallery.py makes. */
  name: string;
  title: string;
  lesson: string;
  /** One that takes recomputation to meet. */
  budget: string;
}

export const MODELS: readonly RealModel[] = [
  {
    name: "gpt2",
    title: "GPT-2",
    lesson: "124 million parameters, on 8 sequences of 1,024 tokens.",
    budget: "65%",
  },
  {
    name: "bert-base",
    title: "BERT",
    lesson: "The base model, on 32 sequences of 512 tokens.",
    budget: "50%",
  },
  { name: "resnet50", title: "ResNet-50", lesson: "128 images of 224 by 224 pixels.", budget: "50%" },
  {
    name: "unet-2015",
    title: "U-Net (2015)",
    lesson: "The paper's five levels, on 8 images of 512 by 512 pixels.",
    budget: "70%",
  },
  {
    name: "llama-7b",
    title: "Llama-7B",
    lesson: "32 layers, on 4 sequences of 2,048 tokens.",
    budget: "35%",
  },
];

/** `page` is the full page's address. Rejects with a message for the user. */
export async function fetchModel(
  { name, title }: RealModel,
  page: string,
  signal?: AbortSignal,
): Promise<Source> {
  const content = await fetchSiteFile(new URL(`models/${name}.json.gz`, page), signal);
  return { name: title, content, origin: "example", parameters: { example: name } };
}
