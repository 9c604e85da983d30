"""Maximum-likelihood training of a diagonal GMM: accumulate, sum, estimate, split."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.types import Array

VARIANCE_FLOOR = 0.01  # as a share of the variance of all the data
MIN_COUNT = 3.0  # frames that a Gaussian needs to be estimated
SPLIT_OFFSET = 0.2  # standard deviations by which each half of a split Gaussian moves, in every dimension


@dataclass(frozen=True, eq=False)
class GmmAccumulator:
    """Sums over frames, in float64. Those of separate jobs add with `+`."""

    counts: Array  # (C,)
    sums: Array  # (C, D)
    squares: Array  # (C, D)
    log_likelihood: float

    @classmethod
    def zeros(cls, gmm: DiagGmm) -> "GmmAccumulator":
        return cls(np.zeros(gmm.num_gauss), np.zeros(gmm.means.shape), np.zeros(gmm.means.shape), 0.0)

    def __add__(self, other: "GmmAccumulator") -> "GmmAccumulator":
        return GmmAccumulator(
            self.counts + other.counts,
            self.sums + other.sums,
            self.squares + other.squares,
            self.log_likelihood + other.log_likelihood,
        )

    @property
    def num_frames(self) -> int:
        return round(float(self.counts.sum()))


def accumulate(gmm: DiagGmm, frames: Array) -> GmmAccumulator:
    """The E step over frames (T, D)."""
    totals, log_likelihood = np.zeros((gmm.num_gauss, 1 + 2 * gmm.dim)), 0.0
    for block in gmm.align(frames):
        totals += block.posteriors.T @ block.moments
        log_likelihood += float(block.log_likelihoods.sum(dtype=np.float64))
    counts, centred_sums, centred_squares = np.split(totals, [1, 1 + gmm.dim], axis=1)
    sums = centred_sums + counts * gmm.centre
    return GmmAccumulator(counts[:, 0], sums, centred_squares + (centred_sums + sums) * gmm.centre, log_likelihood)


@dataclass(frozen=True)
class UpdateOptions:
    """The options of Kaldi's gmm-global-est, with its defaults, and one of our own at the end."""

    update_flags: Annotated[str, "what to update: any of m(eans), v(ariances) and w(eights)"] = "mvw"
    min_gaussian_occupancy: Annotated[float, "frames that a Gaussian must exceed to be updated"] = 10.0
    min_gaussian_weight: Annotated[float, "weight that it must exceed"] = 1e-5
    remove_low_count_gaussians: Annotated[bool, "remove the others; if false they keep their mean and variance"] = True
    min_variance: Annotated[float, "least variance"] = 0.001
    variance_floor: Annotated[float, "least variance, as a share of the data's"] = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.variance_floor <= 1 or max(self.variance_floor, self.min_variance) <= 0:
            raise InputError(
                f"the variance floor is a share of the data's variance, up to 1, not {self.variance_floor}; "
                "it or --min-variance must be above 0"
            )
        if not set(self.update_flags) <= set("mvw"):
            raise InputError(f"--update-flags: expected any of m, v and w, found '{self.update_flags}'")


def keeping_all(variance_floor: float = VARIANCE_FLOOR) -> UpdateOptions:
    """The update for models of a fixed size, on features of any scale."""
    return UpdateOptions("mvw", MIN_COUNT, 0.0, False, 0.0, variance_floor)


KEEPING_ALL = keeping_all()


def estimate(gmm: DiagGmm, accumulator: GmmAccumulator, options: UpdateOptions = KEEPING_ALL) -> DiagGmm:
    """The M step."""
    if accumulator.num_frames == 0:
        raise InputError("there are no frames to estimate the GMM from")
    total, flags = accumulator.counts.sum(), options.update_flags
    overall_mean = accumulator.sums.sum(axis=0) / total
    overall_variance = accumulator.squares.sum(axis=0) / total - overall_mean**2
    floor = _floor(overall_mean, overall_variance, options.variance_floor) if options.variance_floor else 0.0
    counts = np.maximum(accumulator.counts, 1e-10)[:, None]
    fed = (counts > options.min_gaussian_occupancy) & (counts / total > options.min_gaussian_weight)
    centres = accumulator.sums / counts
    means = np.where(fed & ("m" in flags), centres, gmm.means)
    spreads = accumulator.squares / counts - centres**2 + (means - centres) ** 2
    variances = np.where(
        fed & ("v" in flags), np.maximum(spreads, np.maximum(floor, options.min_variance)), gmm.variances
    )
    weights = np.maximum(counts[:, 0], options.min_gaussian_weight * total) if "w" in flags else gmm.weights
    kept = fed[:, 0] | (not options.remove_low_count_gaussians)
    kept[-1] |= not kept.any()
    return DiagGmm(weights[kept] / weights[kept].sum(), means[kept], variances[kept])


def split(gmm: DiagGmm, num_gauss: int, rng: "np.random.Generator", distance: float = SPLIT_OFFSET) -> DiagGmm:
    """Halve the heaviest Gaussian, again and again, until there are num_gauss."""
    extra = max(0, num_gauss - gmm.num_gauss)
    weights = np.pad(gmm.weights, (0, extra))
    means, variances = (np.pad(array, ((0, extra), (0, 0))) for array in (gmm.means, gmm.variances))
    for new in range(gmm.num_gauss, num_gauss):
        old = weights.argmax()
        offset = distance * np.sqrt(variances[old]) * rng.choice([-1, 1], gmm.dim)
        weights[old] = weights[new] = weights[old] / 2
        means[old], means[new] = means[old] - offset, means[old] + offset
        variances[new] = variances[old]
    return DiagGmm(weights, means, variances)


def train_gmm(
    frames: Array, num_gauss: int, num_iters: int, rng: "np.random.Generator", variance_floor: float = VARIANCE_FLOOR
) -> DiagGmm:
    """Train on frames (T, D) held in memory.

    Half of the Gaussians start at random frames. The rest, and replacements for any that get too few frames, come from
    splits during the first half of the iterations.
    """
    if num_gauss < 1 or num_iters < 1:
        raise InputError(f"a GMM needs at least one Gaussian and one iteration, not {num_gauss} and {num_iters}")
    if len(frames) < MIN_COUNT * num_gauss:
        raise InputError(
            f"{len(frames)} frames are too few for {num_gauss} Gaussians, which need {MIN_COUNT * num_gauss:.0f}; "
            "use more speech or fewer Gaussians"
        )
    growing_iters = num_iters // 2
    first_size = (num_gauss + 1) // 2 if growing_iters else num_gauss
    gmm = _start_at_frames(frames, first_size, rng)
    for size in np.linspace(first_size, num_gauss, growing_iters + 1)[1:]:
        gmm = estimate(gmm, accumulate(gmm, frames), keeping_all(variance_floor))
        gmm = split(_without_starved(gmm, len(frames)), round(size), rng)
    for _ in range(num_iters - growing_iters):
        gmm = estimate(gmm, accumulate(gmm, frames), keeping_all(variance_floor))
    return gmm


def _floor(mean: Array, variance: Array, share: float) -> Array:
    """Return the least variance (D,). A constant dimension gets 1 in every Gaussian, and so decides nothing."""
    return np.where(variance > 1e-10 * mean**2 + 1e-20, share * variance, 1.0)


def _start_at_frames(frames: Array, size: int, rng: "np.random.Generator") -> DiagGmm:
    variance = _floor(frames.mean(axis=0, dtype=np.float64), frames.var(axis=0, dtype=np.float64), 1.0)
    means = frames[rng.choice(len(frames), size, replace=False)].astype(np.float64)
    return DiagGmm(np.full(size, 1 / size), means, np.tile(variance, (size, 1)))


def _without_starved(gmm: DiagGmm, num_frames: int) -> DiagGmm:
    keep = gmm.weights >= min(MIN_COUNT / num_frames, gmm.weights.max())
    return DiagGmm(gmm.weights[keep] / gmm.weights[keep].sum(), gmm.means[keep], gmm.variances[keep])
