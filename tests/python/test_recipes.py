"""The manual's recipes, run as written: with LoRA, accumulation, clipping, autocast, evaluation and saving."""

import re
from pathlib import Path

import accelerate
import lightning
import peft
import pytest
import torch
import transformers
from profiling import real_peak
from training import TOLERANCE

import remat

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

MANUAL = "".join((Path(__file__).parents[2] / "docs" / name).read_text() for name in ("training.md", "floor.md"))
BUDGET = 2 * 2**20


def llama():
    torch.manual_seed(0)
    sizes = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 128, "num_attention_heads": 2}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, num_hidden_layers=2))


def examples(count):
    rows = torch.randint(64, (count, 64), generator=torch.Generator().manual_seed(count))
    return [{"input_ids": row, "labels": row} for row in rows]


def recipe(heading):
    return re.search(rf"## {heading}\n.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1]


def follow(heading, compiles, **given):
    """Runs a recipe, or the same without its line for Remat. Gives its variables and the peak of its last line."""
    lines = recipe(heading).splitlines()
    *setup, last = (line for line in lines if compiles or "remat" not in line)
    names = {library.__name__: library for library in (torch, transformers, peft, lightning)}
    names |= given | {"budget": BUDGET}
    exec("\n".join(setup), names)
    return names, real_peak(lambda: exec(last, names), names.get("module", names.get("model")), [])


def test_trainer(tmp_path):
    def trained(compiles):
        folder = tmp_path / str(compiles)
        arguments = transformers.TrainingArguments(
            folder,
            use_cpu=True,
            bf16=True,
            learning_rate=0.01,
            max_grad_norm=0.01,
            gradient_accumulation_steps=2,
            max_steps=2,
            eval_strategy="steps",
            eval_steps=1,
            disable_tqdm=True,
        )
        data = {"train_set": examples(32), "eval_set": examples(8)}
        names, peak = follow("Hugging Face's Trainer", compiles, model=llama(), arguments=arguments, **data)
        losses = [entry["eval_loss"] for entry in names["trainer"].state.log_history if "eval_loss" in entry]
        return (peft.load_peft_weights(str(folder / "checkpoint-2")), losses), peak, names["model"]

    expected, eager_peak, _ = trained(False)
    saved, peak, model = trained(True)
    assert len(saved[1]) == 2
    torch.testing.assert_close(saved, expected)
    assert peak <= TOLERANCE * BUDGET < eager_peak
    assert remat.torch.plan_of(model).budget == BUDGET


class Tuned(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.model = peft.get_peft_model(llama(), peft.LoraConfig(task_type="CAUSAL_LM", lora_dropout=0.1))

    def training_step(self, batch):
        loss = self.model(**batch).loss
        self.log("loss", loss, on_epoch=True)
        return loss

    def validation_step(self, batch):
        self.log("eval_loss", self.model(**batch).loss)

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), 0.01)


def test_lightning(tmp_path):
    def trained(compiles):
        settings = {"default_root_dir": tmp_path / str(compiles), "accelerator": "cpu", "precision": "bf16-mixed"}
        settings |= {"max_epochs": 1, "accumulate_grad_batches": 2, "gradient_clip_val": 0.01, "logger": False}
        settings |= {"enable_progress_bar": False, "enable_model_summary": False}
        loaders = {"train_loader": examples(32), "eval_loader": examples(8)}
        loaders = {name: torch.utils.data.DataLoader(rows, 8) for name, rows in loaders.items()}
        names, peak = follow("Lightning", compiles, module=Tuned(), settings=settings, **loaders)
        trainer = names["trainer"]
        return (torch.load(trainer.checkpoint_callback.best_model_path)["state_dict"], trainer.callback_metrics), peak

    expected, eager_peak = trained(False)
    saved, peak = trained(True)
    assert "eval_loss" in saved[1]
    torch.testing.assert_close(saved, expected)
    assert peak <= TOLERANCE * BUDGET < eager_peak


def test_the_optimizer_inside_the_backward_pass():
    def trained(text):
        names = {"torch": torch, "model": llama(), "batches": [row["labels"][None] for row in examples(2)]}
        exec(text, names)
        return names["model"].state_dict()

    text = recipe("The optimizer inside the backward pass")
    torch.testing.assert_close(trained(text), trained(text.replace("True", "False")), atol=1e-4, rtol=1e-3)


def test_trainer_with_the_optimizer_in_the_backward_pass(tmp_path):
    def trained(model, compiles, **settings):
        arguments = transformers.TrainingArguments(tmp_path, use_cpu=True, max_steps=2, save_strategy="no", **settings)
        trainer = transformers.Trainer(model, arguments, train_dataset=examples(16))
        if compiles:
            options = {"budget": "1GiB", "optimizer": lambda: trainer.optimizer, "step_in_backward": True}
            model.compile(backend="remat", options=options)
        trainer.train()
        return model.state_dict()

    for settings, cause in (
        ({}, "max_grad_norm=1.0"),
        ({"gradient_accumulation_steps": 2, "max_grad_norm": 0}, "steps=2"),
    ):
        with pytest.raises(remat.UnplannableError, match=cause):
            trained(model := llama(), True, **settings)
        torch.testing.assert_close(model.state_dict(), llama().state_dict(), rtol=0, atol=0)
    torch.testing.assert_close(
        *(trained(llama(), compiles, max_grad_norm=0, learning_rate=0.01) for compiles in (True, False))
    )


def test_lightning_that_clips_is_refused_an_optimizer_in_the_backward_pass(tmp_path):
    trainer = lightning.Trainer(
        default_root_dir=tmp_path, accelerator="cpu", gradient_clip_val=1, max_steps=1, logger=False
    )
    options = {"budget": "1GiB", "optimizer": lambda: trainer.optimizers, "step_in_backward": True}
    with pytest.raises(remat.UnplannableError, match="gradient_clip_val=1"):
        trainer.fit(
            torch.compile(Tuned(), backend="remat", options=options), torch.utils.data.DataLoader(examples(8), 8)
        )


def test_an_accelerator_that_accumulates_is_refused_an_optimizer_in_the_backward_pass():
    model, tokens = llama(), examples(1)[0]["labels"][None]
    accelerator = accelerate.Accelerator(cpu=True, gradient_accumulation_steps=2)
    model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters()))
    options = {"budget": "1GiB", "optimizer": optimizer, "step_in_backward": True}
    with pytest.raises(remat.UnplannableError, match="accelerator has gradient_accumulation_steps=2"):
        torch.compile(model, backend="remat", options=options)(tokens, labels=tokens)
