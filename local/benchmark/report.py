#!/usr/bin/env python3
"""Turn the benchmark's timings into Markdown tables.

Example:
  local/benchmark/report.py exp/benchmark exp/benchmark/times/CHECKSUM results.md
"""

import re
import time
import timeit
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.cli import run
from twowire.evaluation.diarization import add_errors, diarization_errors
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.places import write_text
from twowire.io.text import read_rows
from twowire.ivector.packed import packed_size
from twowire.simulation.lines import RATE

STAGES = {
    "mfcc": "MFCC, with dither",
    "mfcc_tuned": "MFCC, without",
    "ubm": "UBM iteration, 2048 × 60",
    "train": "Extractor iteration, 512 × 200",
    "train_tuned": "The same, Kaldi at its fastest",
    "train_many": "The same, on ten times the calls",
    "extract": "Features to i-vectors, 512 × 200",
    "extract_tuned": "The same, Kaldi at its fastest",
    "extract_large": "Features to i-vectors, 2048 × 800",
    "extract_large_tuned": "The same, Kaldi at its fastest",
    "plda": "Gaussian PLDA",
    "htplda": "HT-PLDA",
    "summed": "Gaussian PLDA on summed calls",
    "metrics": "Scores to error rates",
    "diarize": "Audio to RTTM",
}
FEATURE_DIM = 60


class Usage(NamedTuple):
    seconds: float
    gigabytes: float
    runs: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} | {self.gigabytes:.2f}"


def usage(path: Path, side: str) -> Usage:
    """Return the median CPU time and the highest peak memory of one side's runs."""
    user, system, kibibytes = np.array([row[1:] for _, row in read_rows(path) if row[0] == side], float).T
    return Usage(float(np.median(user + system)), kibibytes.max() * 1024 / 1e9, len(user))


def peak_flops(size: int = 2000) -> float:
    matrix = np.ones((size, size), np.float32)
    return 2 * size**3 / min(timeit.repeat(lambda: matrix @ matrix, timer=time.process_time, number=1, repeat=10))


def useful_flops(audio_seconds: float, frames: int, recordings: int) -> dict[str, float]:
    """Count the operations in the dense products and factorisations of the rows that are made of them."""

    def alignment(gauss: int) -> float:
        return 2 * frames * gauss * (1 + 2 * FEATURE_DIM)

    def products(gauss: int, rank: int) -> float:
        return 2 * recordings * gauss * (packed_size(rank) + FEATURE_DIM * rank)

    def posteriors(gauss: int, rank: int) -> float:
        return gauss * FEATURE_DIM * rank**2 + products(gauss, rank) + recordings * rank**3 / 3

    m_step = 512 * (200**3 / 3 + 4 * FEATURE_DIM * 200**2)
    return {
        "mfcc": 100 * audio_seconds * (2.5 * 256 * 8 + 2 * 258 * 23),  # a real FFT of 256 points, and 23 filters
        "ubm": alignment(2048),
        "train": posteriors(512, 200) + products(512, 200) + 2 * recordings * 200**3 / 3 + m_step,
        "extract": alignment(512) + posteriors(512, 200),
        "extract_large": alignment(2048) + posteriors(2048, 800),
    }


def comparison(work: Path, timings: Path) -> Iterator[str]:
    feats = work / "feats.x1.scp"
    lengths = [len(matrix) for _, matrix in tables.read_matrices(f"scp:{feats}")] if feats.exists() else []
    calls = [len(samples) / RATE for _, samples in audio.read_recordings(f"scp:{work}/calls.x1.scp", RATE)]
    flops, peak = useful_flops(sum(calls), sum(lengths), len(calls)), peak_flops()
    speech = f", {sum(lengths):,} frames of speech" if lengths else ""
    yield f"{len(calls)} calls, {sum(calls) / 3600:.2f} h{speech}. Float32 peak: {peak / 1e9:.0f} GFLOP/s.\n"
    yield "| Stage | Kaldi CPU s | GB | twowire CPU s | GB | Times faster | Share of peak | Runs |"
    yield "|---|" + "--:|" * 7
    for row, stage in STAGES.items():
        if (path := timings / row).exists():
            theirs, ours = usage(path, "kaldi"), usage(path, "twowire")
            useful = flops.get(row.removesuffix("_tuned"))
            share = f"{useful / ours.seconds / peak:.0%}" if useful else ""
            yield f"| {stage} | {theirs} | {ours} | {theirs.seconds / ours.seconds:.1f} | {share} | {ours.runs} |"


def scaling(timings: Path) -> Iterator[str]:
    yield "\n| Stage | CPU s | GB | Tenfold: CPU s | GB | Times longer | Runs |"
    yield "|---|" + "--:|" * 6
    for row, stage in STAGES.items():
        if (path := timings / f"{row}_scaling").exists():
            small, large = usage(path, "x1"), usage(path, "x10")
            yield f"| {stage} | {small} | {large} | {large.seconds / small.seconds:.1f} | {large.runs} |"


def neural(work: Path, timings: Path) -> Iterator[str]:
    if not (path := timings / "neural").exists():
        return
    reference, theirs = read_rttm(work / "reference.rttm"), usage(path, "sherpa-onnx")
    yield "\n| Two speakers, neural models | CPU s | GB | Times faster | DER % | Strict DER % | Runs |"
    yield "|---|" + "--:|" * 6
    for side in ("sherpa-onnx", "twowire"):
        own, found = usage(path, side), read_rttm(timings / f"{side}.rttm")
        errors = (
            add_errors(diarization_errors(turns, found.get(key, []), *protocol) for key, turns in reference.items())
            for protocol in ((0.25, False), (0.0, True))
        )
        rates = " | ".join(f"{100 * each.rate:.2f}" if each.speech else "" for each in errors)
        yield f"| {side} | {own} | {theirs.seconds / own.seconds:.1f} | {rates} | {own.runs} |"


def main(work_dir: Path, timings_dir: Path, markdown_out: str) -> None:
    parts = (comparison(work_dir, timings_dir), scaling(timings_dir), neural(work_dir, timings_dir))
    text = "\n".join([*chain(*parts), ""])
    write_text(markdown_out, re.sub(r"\n\|.*\n\|---.*\n(?!\|)", "", text))  # less the tables that have no rows


if __name__ == "__main__":
    run(main)
