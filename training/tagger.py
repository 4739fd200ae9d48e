"""The recogniser's network in PyTorch, and its export."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from storyline.ner import lexicon
from storyline.ner.base import TAGS, SmallRecogniser
from storyline.ner.cnn import ConvNet
from training.vocabulary import Vocabulary

WIDTH = 48
DILATIONS = (1, 2, 1)
CODE_BYTES = 7
_MEANING = 24  # dimensions that a word's facts are squeezed into


class Tagger(nn.Module):
    """Reads a word's facts through a small encoder until `quantise` replaces that by a few bytes a word."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.hashes = vocabulary.hashes
        self.facts = torch.from_numpy(np.vstack([vocabulary.facts, np.zeros_like(vocabulary.facts[:1])]))
        self.encoder = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(self.facts.shape[1], 128), nn.ReLU(), nn.Linear(128, _MEANING)
        )
        self.expand = nn.Linear(_MEANING, WIDTH, bias=False)
        self.embeddings = nn.Parameter(torch.zeros(lexicon.CODE_BLOCK, WIDTH))
        self.layers = [nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS]
        self._registered = nn.ModuleList(self.layers)
        self.tags = nn.Linear(WIDTH, TAGS)
        self.codes = np.zeros((0, CODE_BYTES), np.uint8)
        self.codebooks = torch.zeros(CODE_BYTES, lexicon.CODES, _MEANING)

    def forward(self, rows: Tensor, kept: Tensor, words: Tensor, columns: Tensor) -> Tensor:
        """Tag scores of tokens that lie at `columns` of a strip. A word of -1 is unknown."""
        own = functional.embedding_bag(rows, self.embeddings, mode="sum", per_sample_weights=kept)
        state = own + self.expand(self._meaning(words))
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            dropped = state * (torch.rand(state.shape) > 0.1) / 0.9 if self.training else state
            strip = torch.zeros(int(columns[-1]) + 2 * dilation + 1, WIDTH).index_copy(
                0, columns + dilation, dropped
            )
            window = [strip.index_select(0, columns), dropped, strip.index_select(0, columns + 2 * dilation)]
            state = state + layer(torch.cat(window, dim=1)).relu()
        scores: Tensor = self.tags(state)
        return scores

    def _meaning(self, words: Tensor) -> Tensor:
        if len(self.codes):
            return self.codebooks[torch.arange(CODE_BYTES), torch.from_numpy(self.codes)[words].long()].sum(
                dim=1
            )
        distinct, inverse = torch.unique(words, return_inverse=True)
        meaning: Tensor = self.encoder(self.facts[distinct].float())
        return meaning.index_select(0, inverse)

    @torch.no_grad()
    def quantise(self) -> None:
        """Residual k-means of every word's meaning. Code 0 is kept for unknown words."""
        self.eval()
        rest = torch.cat([self.encoder(part.float()) for part in torch.split(self.facts, 20_000)])
        self.codebooks[0, 0], rest = rest[-1], rest[:-1]
        codes = np.zeros((len(rest) + 1, CODE_BYTES), np.uint8)
        for byte in range(CODE_BYTES):
            sample = torch.cat([rest[:15_000], rest[torch.randperm(len(rest))[:25_000]]])
            centres = sample[torch.randperm(len(sample))[: lexicon.CODES - 1]]
            for _ in range(10):
                nearest = _nearest(sample, centres)
                sums = centres.index_add(0, nearest, sample)
                centres = sums / (1 + torch.bincount(nearest, minlength=len(centres)))[:, None]
            nearest = _nearest(rest, centres)
            rest = rest - centres[nearest]
            self.codebooks[byte, 1:], codes[:-1, byte] = centres, nearest.numpy() + 1
        self.codes = codes

    @torch.no_grad()
    def export(self, *, caution: float) -> SmallRecogniser:
        """`caution` is added to the score of being outside a name: it trades recall for precision."""
        table = torch.cat([self.embeddings, self.expand(self.codebooks).flatten(0, 1)]).numpy()
        scale = np.abs(table).max(axis=0) / 127
        filters = [layer.weight.reshape(WIDTH, 3, WIDTH).transpose(1, 2) for layer in self.layers]
        tag_bias = _array(self.tags.bias)
        tag_bias[0] += caution
        network = ConvNet(
            embeddings=np.rint(table / scale).astype(np.int8),
            scale=scale,
            filters=_array(torch.stack(filters)),
            biases=_array(torch.stack([layer.bias for layer in self.layers])),
            dilations=np.array(DILATIONS, np.int64),
            tag_weights=_array(self.tags.weight),
            tag_bias=tag_bias,
        )
        # Only the common words' order matters. Sorted hashes compress better and are quicker to index.
        common = lexicon.COMMON_WORDS
        order = np.concatenate([np.arange(common), common + np.argsort(self.hashes[common:])])
        return SmallRecogniser(lexicon.Lexicon(self.hashes[order], self.codes[order]), network)


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    lengths = centres.square().sum(dim=1)
    return torch.cat(
        [torch.addmm(lengths, part, centres.T, alpha=-2).argmin(dim=1) for part in torch.split(points, 2000)]
    )


def _array(tensor: Tensor) -> NDArray[np.float32]:
    return np.array(tensor.detach().numpy(), np.float32, order="C")
