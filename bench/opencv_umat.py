"""Runs OpenCV's filters through OpenCL, and exits 1 if one differs from its CPU version."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

cv2: Any = importlib.import_module("cv2")

WORK: dict[str, Callable[[Any], Any]] = {
    "gray": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    "blur": lambda image: cv2.GaussianBlur(image, (5, 5), 1.5),
    "box": lambda image: cv2.blur(image, (3, 3)),
    "median": lambda image: cv2.medianBlur(image, 3),
    "resize": lambda image: cv2.resize(image, (200, 100)),
    "sobel": lambda image: cv2.Sobel(image, cv2.CV_32F, 1, 0),
    "erode": lambda image: cv2.erode(image, np.ones((3, 3), np.uint8)),
    "transpose": cv2.transpose,
    "add": lambda image: cv2.addWeighted(image, 0.5, image, 0.25, 3),
    "equalize": lambda image: cv2.equalizeHist(cv2.extractChannel(image, 0)),
    "integral": lambda image: cv2.integral(cv2.extractChannel(image, 0)),
    "sum": lambda image: np.array(cv2.sumElems(image)),
    "extremes": lambda image: np.array(cv2.minMaxLoc(cv2.extractChannel(image, 1))[:2]),
}


def main() -> int:
    image = np.random.default_rng(1).integers(0, 256, (120, 160, 3), dtype=np.uint8)
    differs = not cv2.ocl.useOpenCL()
    for name, work in WORK.items():
        result = work(cv2.UMat(image))
        ours = result.get() if isinstance(result, cv2.UMat) else result
        error = np.abs(ours.astype(float) - work(image)).max()
        print(name, error)
        differs |= bool(error > 2)  # the two round differently
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
