"""A small dilated convolutional network that classifies frames, and its training by Adam."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from twowire.types import Array

STRIDE = 4  # frames that share one position of the hidden layers
DILATIONS = (1, 1, 2, 4, 8, 16)  # of each layer's three taps, in positions; a shallower network has the first few
CONTEXT = STRIDE * sum(DILATIONS)  # frames heard on either side
BLOCK = 2048  # frames evaluated at once, few enough for the cache


@dataclass(frozen=True)
class Network:
    """One (3 * inputs + 1, width) matrix per dilation, then an (width + 1, STRIDE * classes) output matrix.

    The last row of each is its bias. Every hidden layer but the first adds its output to its input.
    """

    layers: Sequence[Array]

    @classmethod
    def random(cls, dim: int, width: int, num_classes: int, rng: "np.random.Generator") -> "Network":
        """Return an untrained network for frames of `dim` values of about unit variance."""
        shapes = [(3 * STRIDE * dim, width), *[(3 * width, width)] * len(DILATIONS[1:]), (width, STRIDE * num_classes)]
        return cls(
            [rng.normal(0, (2 * rows) ** -0.5, (rows + 1, columns)).astype(np.float32) for rows, columns in shapes]
        )

    def log_posteriors(self, frames: Array) -> Array:
        """Return each frame's log class probabilities, (T, classes), given frames (T, dim) with T > 0."""
        padded = np.pad(frames, ((CONTEXT, CONTEXT + -len(frames) % STRIDE), (0, 0)), "edge")
        blocks = (padded[start : start + BLOCK + 2 * CONTEXT] for start in range(0, len(frames), BLOCK))
        return np.concatenate([self._forward(block)[0][CONTEXT:-CONTEXT] for block in blocks])[: len(frames)]

    def gradients(self, frames: Array, labels: Array) -> tuple[float, list[Array]]:
        """Return the mean cross-entropy of labels (T,) and its gradient for each layer. STRIDE must divide T."""
        log_posteriors, inputs, outputs = self._forward(frames)
        truth = np.arange(len(labels)), labels
        error = np.exp(log_posteriors)
        error[truth] -= 1
        error = error.reshape(len(labels) // STRIDE, -1) / len(labels)
        gradients = [np.vstack([inputs[-1].T @ error, error.sum(axis=0)])]
        hidden_error = error @ self.layers[-1][:-1].T
        for index in reversed(range(len(outputs))):
            error = hidden_error * (outputs[index] > 0)
            gradients.append(np.vstack([inputs[index].T @ error, error.sum(axis=0)]))
            if index > 0:
                hidden_error += _sum_taps(error @ self.layers[index][:-1].T, DILATIONS[index])
        return -float(log_posteriors[truth].mean()), gradients[::-1]

    def _forward(self, frames: Array) -> tuple[Array, list[Array], list[Array]]:
        """Return the log posteriors, every layer's input, and every hidden layer's output."""
        hidden = frames.reshape(len(frames) // STRIDE, -1)
        inputs, outputs = [], []
        for index, (layer, dilation) in enumerate(zip(self.layers[:-1], DILATIONS, strict=False)):
            inputs.append(_taps(hidden, dilation))
            outputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
            hidden = hidden + outputs[-1] if index > 0 else outputs[-1]
        logits = (hidden @ self.layers[-1][:-1] + self.layers[-1][-1]).reshape(len(frames), -1).T.copy()
        logits -= logits.max(axis=0)
        return (logits - np.log(np.exp(logits).sum(axis=0))).T, [*inputs, hidden], outputs


def train(network: Network, batches: Iterable[tuple[Array, Array]], steps: int) -> list[float]:
    """Update the network in place from `steps` batches of (frames, labels), and return each batch's loss."""
    means = [np.zeros_like(layer) for layer in network.layers]
    squares = [np.zeros_like(layer) for layer in network.layers]
    losses = []
    for step, (frames, labels) in zip(range(1, steps + 1), batches, strict=False):
        loss, gradients = network.gradients(frames, labels)
        losses.append(loss)
        # The rate rises over the first twentieth of the steps, then falls to zero.
        rate = 0.003 * min(20 * step / steps, 1 - (step - 1) / steps)
        correction = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for layer, gradient, mean, square in zip(network.layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 + 1e-16 - square)  # the constant keeps unused weights clear of denormals
            layer -= rate * (correction * mean / np.sqrt(square) + 0.05 * layer)
    return losses


def _taps(hidden: Array, dilation: int) -> Array:
    """Put each position between its two neighbours `dilation` away: (L, H) to (L, 3 H)."""
    taps = np.zeros((len(hidden), 3, hidden.shape[1]), hidden.dtype)
    taps[dilation:, 0], taps[:, 1], taps[:-dilation, 2] = hidden[:-dilation], hidden, hidden[dilation:]
    return taps.reshape(len(hidden), -1)


def _sum_taps(taps: Array, dilation: int) -> Array:
    """The transpose of `_taps`: (L, 3 H) to (L, H)."""
    before, here, after = np.hsplit(taps, 3)
    here[:-dilation] += before[dilation:]
    here[dilation:] += after[:-dilation]
    return here
