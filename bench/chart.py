#!/usr/bin/env python3
"""Print the README's chart, as SVG, from the ratios in docs/performance.md.

usage: bench/chart.py > docs/speed.svg
"""

import math
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/performance.md"
# Each bar's label, and the first cell of its row on that page.
BARS = [
    ("10 nearest of 1M x 128 bytes, over PyTorch", "SSD, 10,000 x 1M x 128"),
    ("10 nearest of 1M x 128 floats, over flashlib", "float32, 10,000 x 1M x 128"),
    ("10 nearest of 1M x 768 floats, over PyTorch", "float32, 10,000 x 1M x 768"),
    ("matmul 4096, sustained, over cuBLAS FP32", "`matmul` 4096, sustained"),
    ("matmul, mean of seven shapes, over cuBLAS FP32", "geometric mean of those seven"),
    ("portable matmul 4096, over tuned CLBlast", "`portable` 4096"),
    ("byte distances, over the card's copy", "`ssd` 3,906,250 x 128"),
]
# The same for the two cores of a CPU.
CPU_BARS = [
    ("10 nearest in Fashion-MNIST as floats, over Faiss", "the same as float32"),
    ("10 nearest of 60,000 x 256 bits, over Faiss", "Hamming, 2,000 x 60,000 x 256 bits"),
    ("matmul 2048, over OpenBLAS", "`matmul` 2048"),
]
LEFT, DOUBLING, ROW, TOP = 330, 52, 28, 34  # pixels


def ratio_of(work: str) -> float:
    rows = ([cell.strip() for cell in line.split("|")] for line in PAGE.read_text().splitlines())
    return next(float(row[4]) for row in rows if row[1:2] == [work])


def place(ratio: float) -> int:
    return round(LEFT + DOUBLING * (math.log2(ratio) + 1))


def print_panel(title: str, bars: list[tuple[str, str]], start: int) -> None:
    top = start + TOP
    bottom = top + ROW * len(bars)
    print(f'<text x="8" y="{start + 18}" font-weight="bold">{title}</text>')
    for tick in (0.5, 1, 2, 4, 8, 16, 32):
        x, colour = place(tick), "#333" if tick == 1 else "#ddd"
        print(f'<path d="M{x} {top - 4}V{bottom}" stroke="{colour}"/>')
        print(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for i, (label, work) in enumerate(bars):
        ratio, y = ratio_of(work), top + ROW * i
        print(f'<text x="8" y="{y + 14}">{label}</text>')
        print(f'<path d="M{LEFT} {y + 9}H{place(ratio)}" stroke="#2a6fb0" stroke-width="18"/>')
        print(f'<text x="{place(ratio) + 6}" y="{y + 14}">{ratio:g}x</text>')


def main() -> None:
    of_gpu, of_cpu = (TOP + ROW * len(bars) + 26 for bars in (BARS, CPU_BARS))
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{of_gpu + of_cpu}"', end=" "
    )
    print('font-family="sans-serif" font-size="13">')
    print('<rect width="100%" height="100%" fill="white"/>')
    print_panel("Speed on an NVIDIA H200 (log scale)", BARS, 0)
    print_panel("Speed on two CPU cores, with PoCL", CPU_BARS, of_gpu)
    print("</svg>")


if __name__ == "__main__":
    main()
