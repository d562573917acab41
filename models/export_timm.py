#!/usr/bin/env python3
"""Downloads a timm model from Hugging Face and exports it as ONNX. Needs timm, torch, onnxscript.

Writes NAME.onnx and, for an ImageNet classifier, NAME.labels.txt with a class on each line. Then
prints the options with which `slipway run` prepares a picture as the model expects.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import timm
import torch
from timm.data import ImageNetInfo, infer_imagenet_subset, resolve_model_data_config

OPSET = 18


def export(model: torch.nn.Module, shape: tuple[int, ...], path: Path) -> None:
    program = torch.onnx.export(
        model,
        (torch.zeros(shape),),
        input_names=["input"],
        output_names=["output"],
        opset_version=OPSET,
        dynamo=True,
        verbose=False,
    )
    partial = path.with_name(f".partial-{path.name}")
    program.save(partial)
    partial.replace(path)


def write_labels(model: torch.nn.Module, path: Path) -> None:
    if subset := infer_imagenet_subset(model):
        classes = ImageNetInfo(subset)
        names = [classes.index_to_description(index) for index in range(classes.num_classes())]
        path.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")


def picture_options(config: dict[str, Any]) -> str:
    fraction = min(config["crop_pct"], 1)
    resize = "stretch" if config["crop_mode"] == "squash" else f"crop:{fraction:g}"
    mean, deviation = (",".join(f"{value:g}" for value in config[key]) for key in ("mean", "std"))
    return f"--resize {resize} --normalize {mean}:{deviation}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="such as timm/resnet18.a1_in1k")
    parser.add_argument("--out", type=Path, default=Path(), help="a folder (default: this one)")
    arguments = parser.parse_args()
    repository = arguments.name if "/" in arguments.name else f"timm/{arguments.name}"
    try:
        model = timm.create_model(f"hf-hub:{repository}", pretrained=True, exportable=True).eval()
    except Exception as error:  # The hub's client has many kinds, with no base of their own.
        sys.exit(f"error: cannot load {repository}: {' '.join(str(error).split())}")
    config = resolve_model_data_config(model)
    stem = repository.rsplit("/", 1)[1]
    arguments.out.mkdir(parents=True, exist_ok=True)
    export(model, (1, *config["input_size"]), arguments.out / f"{stem}.onnx")
    write_labels(model, arguments.out / f"{stem}.labels.txt")
    print(f"Wrote {arguments.out / stem}.onnx. For a picture, use:", file=sys.stderr)
    print(picture_options(config))


if __name__ == "__main__":
    main()
