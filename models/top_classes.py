#!/usr/bin/env python3
"""Prints a classifier's five likeliest classes. Needs numpy.

slipway run MODEL --input PICTURE --json | models/top_classes.py LABELS
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a text file with a class on each line")
    try:
        labels = parser.parse_args().labels.read_text(encoding="utf-8").splitlines()
        result = json.load(sys.stdin)
    except (OSError, ValueError) as error:
        sys.exit(f"error: expected labels, and a result record on standard input: {error}")
    if result["status"] != "passed":
        sys.exit(f"error: the run failed: {result['failure']['message']}")
    logits = np.load(result["outputs"][0]["file"]).astype(np.float64).ravel()
    if len(logits) != len(labels):
        sys.exit(f"error: the output has {len(logits)} values, but there are {len(labels)} labels")
    odds = np.exp(logits - logits.max())
    for index in np.argsort(-logits, kind="stable")[:5]:
        print(f"{odds[index] / odds.sum():6.1%}  {labels[index]}")


if __name__ == "__main__":
    main()
