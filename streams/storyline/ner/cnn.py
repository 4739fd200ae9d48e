"""The recogniser's network: summed embeddings, a few residual convolutions, and a score for each tag.

    h = Σ embeddings[row]
    h += relu(bias + W₀·h[t - d] + W₁·h[t] + W₂·h[t + d])        once per layer, d being its dilation
    scores = tag_bias + tag_weights·h

Texts lie end to end on one strip, with empty columns between them, and the strip is worked in blocks that
stay in the processor's cache. Each column goes through the same instructions wherever it lies, so a text's
scores don't depend on its neighbours.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import P, T
from storyline.arrays.numba_compat import compile_kernel

GAP = 2  # empty columns between texts, and so the widest dilation
_BLOCK = 256

Floats = NDArray[np.float32]


def _fused(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel that may multiply and add in one instruction."""
    return compile_kernel(function, fastmath={"contract"})


class ConvNet(NamedTuple):
    """The weights of the small recogniser's convolutional network."""

    embeddings: NDArray[np.int8]  # rows × width, the width being a multiple of 4
    scale: Floats  # width: what one step of an embedding is worth
    filters: Floats  # layers × width out × width in × 3
    biases: Floats  # layers × width
    dilations: NDArray[np.int64]  # layers
    tag_weights: Floats  # tags × width
    tag_bias: Floats  # tags

    def score(self, rows: NDArray[np.uint16], text: NDArray[np.int32]) -> Floats:
        """Returns tag scores, as tokens × tags, from each token's embedding rows and its text's index."""
        columns = np.arange(len(text)) + GAP * text.astype(np.int64)
        return _score(rows, columns, *self)


@_fused
def _score(
    rows: NDArray[np.uint16],
    columns: NDArray[np.int64],
    embeddings: NDArray[np.int8],
    scale: Floats,
    filters: Floats,
    biases: Floats,
    dilations: NDArray[np.int64],
    tag_weights: Floats,
    tag_bias: Floats,
) -> Floats:
    width, reach = len(scale), dilations.sum()
    scores = np.empty((len(rows), len(tag_bias)), np.float32)
    state = np.zeros((width, _BLOCK + 2 * GAP), np.float32)
    update = np.empty((width, _BLOCK), np.float32)
    filled = np.empty(_BLOCK, np.float32)
    total = np.empty(width, np.int16)
    done = 0
    while done < len(rows):
        # Blocks overlap by `reach` on each side, where scores lack their context.
        origin = columns[done] - reach
        token = np.searchsorted(columns, origin)
        state[:] = 0
        filled[:] = 0
        while token < len(rows) and columns[token] < origin + _BLOCK:
            total[:] = 0
            for feature in range(rows.shape[1]):
                row = rows[token, feature]
                for channel in range(width):
                    total[channel] += embeddings[row, channel]
            column = columns[token] - origin
            filled[column] = 1
            for channel in range(width):
                state[channel, GAP + column] = total[channel] * scale[channel]
            token += 1
        for layer in range(len(dilations)):
            _convolve(state, filters[layer], biases[layer], dilations[layer], update)
            for channel in range(width):
                for column in range(_BLOCK):
                    state[channel, GAP + column] += (
                        max(update[channel, column], np.float32(0)) * filled[column]
                    )
        for tag in range(len(tag_bias)):
            update[tag] = tag_bias[tag]
            for channel in range(width):
                weight = tag_weights[tag, channel]
                for column in range(_BLOCK):
                    update[tag, column] += weight * state[channel, GAP + column]
        while done < len(rows) and columns[done] < origin + _BLOCK - reach:
            for tag in range(len(tag_bias)):
                scores[done, tag] = update[tag, columns[done] - origin]
            done += 1
    return scores


@_fused
def _convolve(state: Floats, weights: Floats, bias: Floats, dilation: int, out: Floats) -> None:
    """Four output channels at a time, so that each loaded vector of columns is used four times."""
    for o in range(0, len(bias), 4):
        a, b, c, d = out[o], out[o + 1], out[o + 2], out[o + 3]
        a[:], b[:], c[:], d[:] = bias[o], bias[o + 1], bias[o + 2], bias[o + 3]
        for i in range(len(bias)):
            left, centre, right = state[i, GAP - dilation :], state[i, GAP:], state[i, GAP + dilation :]
            a0, a1, a2 = weights[o, i, 0], weights[o, i, 1], weights[o, i, 2]
            b0, b1, b2 = weights[o + 1, i, 0], weights[o + 1, i, 1], weights[o + 1, i, 2]
            c0, c1, c2 = weights[o + 2, i, 0], weights[o + 2, i, 1], weights[o + 2, i, 2]
            d0, d1, d2 = weights[o + 3, i, 0], weights[o + 3, i, 1], weights[o + 3, i, 2]
            for t in range(_BLOCK):
                x, y, z = left[t], centre[t], right[t]
                a[t] = a[t] + a0 * x + a1 * y + a2 * z
                b[t] = b[t] + b0 * x + b1 * y + b2 * z
                c[t] = c[t] + c0 * x + c1 * y + c2 * z
                d[t] = d[t] + d0 * x + d1 * y + d2 * z
