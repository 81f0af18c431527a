"""Trains a head. A step takes the words of a few lemmas, so each meets the others' uses."""

from dataclasses import dataclass

import numpy as np
import torch
from corpus import Corpus, take_words
from torch import nn
from torch.nn import functional

from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.model.groups import group_sums
from linkwright.linkers.senses.model.heads import Head, example_words

_WIDTHS = {"word": 512, "text": 160, "large": 640}
_SAMPLE = 30_000


@dataclass(frozen=True)
class Recipe:
    width: int = 192
    hidden: int = 384
    epochs: int = 3
    batch: int = 512
    rate: float = 4e-3
    decay: float = 0.1
    dropout: float = 0.2
    # A sense with more uses than this is sampled.
    plenty: int = 12
    examples: float = 0.5
    spread: float = 0.5
    seed: int = 0


def fit_bases(corpus: Corpus, large_width: int | None) -> dict:
    """Find the main directions of the frozen vectors, and even their variances out halfway."""
    random = np.random.default_rng(0)
    rows = random.permutation(len(corpus.spans))[:_SAMPLE]
    glosses = random.permutation(corpus.senses.glosses)[: _SAMPLE // 2]
    small, width = np.vstack([corpus.words.small[rows], glosses]), corpus.words.topics.shape[1]
    samples = {"word": small[:, :-width], "text": small[:, -width:]}
    if large_width:
        samples["large"] = corpus.words.large[rows, :-large_width]
    arrays = {"lexnames": np.array(sorted(set(corpus.senses.lexnames)))}
    for name, sample in samples.items():
        mean = sample.mean(0, dtype=np.float32)
        centred = sample - mean
        spread = centred.std(0) + 0.1 * centred.std()  # some dimensions never vary
        centred /= spread
        values, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
        values, vectors = values[::-1][: _WIDTHS[name]], vectors[:, ::-1][:, : _WIDTHS[name]]
        scales = values**-0.25 / np.sqrt(np.sqrt(values).mean())
        arrays |= {f"{name}_mean": mean, f"{name}_basis": vectors * scales / spread[:, None]}
    return arrays


class Tower(nn.Module):
    def __init__(self, inputs: int, recipe: Recipe) -> None:
        super().__init__()
        self.direct = nn.Parameter(torch.zeros(inputs, recipe.width))
        self.hidden = nn.Parameter(torch.randn(inputs, recipe.hidden) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(recipe.hidden))
        self.output = nn.Parameter(torch.zeros(recipe.hidden, recipe.width))
        self.dropout = recipe.dropout
        # Both towers start as one projection of the word's vector, which is a fair model already.
        shared = torch.randn(
            _WIDTHS["word"], recipe.width, generator=torch.Generator().manual_seed(recipe.seed)
        )
        self.direct.data[: len(shared)] = torch.linalg.qr(shared)[0]

    def forward(self, inputs):
        inputs = self._drop(inputs)
        hidden = self._drop(torch.relu(inputs @ self.hidden + self.bias))
        vectors = functional.normalize(inputs @ self.direct + hidden @ self.output)
        return vectors, torch.cat([inputs, hidden], 1)

    def _drop(self, values):
        return values * (torch.rand_like(values).ge_(self.dropout).div_(1 - self.dropout))


class Network(nn.Module):
    def __init__(self, word_inputs: int, sense_inputs: int, recipe: Recipe) -> None:
        super().__init__()
        self.words, self.senses = Tower(word_inputs, recipe), Tower(sense_inputs, recipe)
        self.pos_output = nn.Parameter(torch.zeros(word_inputs + recipe.hidden, 4))
        self.spread = recipe.spread
        # In tens, so that they learn as quickly as the rest.
        self.mix = nn.Parameter(torch.tensor([1.2, 0.06, 0.8, 0.06, 0.3, 0.6, -0.15, -0.3]))

    def losses(self, words, senses, pairs, right, prior, documents, pos):
        """Return each word's loss by gloss alone, its loss with uses too, and the side losses."""
        rows, columns = pairs
        vectors, inner = self.words(words)
        likeness = vectors @ self.senses(senses)[0].T
        gloss = likeness[rows, columns]
        tagged = right & (documents[rows] >= 0)
        uses = torch.zeros(len(words), len(senses))
        uses[rows[tagged], columns[tagged]] = 1
        others = (documents[:, None] != documents).float()
        counts = (others @ uses)[rows, columns]
        totals = uses.T @ vectors
        cells = torch.unique(documents[rows] * len(senses) + columns, return_inverse=True)[1]
        local = vectors.new_zeros(int(cells.max()) + 1, vectors.shape[1])
        local = local.index_add(0, cells[tagged], vectors[rows[tagged]])
        means = totals.index_select(0, columns) - local.index_select(0, cells)
        seen, sure = (counts > 0).float(), counts / (counts + 3)
        usage = seen * (vectors.index_select(0, rows) * means).sum(1) / (means.norm(dim=1) + 1e-3)
        mix = 10 * self.mix
        alone = mix[0] * gloss + mix[1] * prior
        parts = torch.stack([gloss, prior, usage, usage * sure, seen, sure], 1)

        def loss(logits):
            table = torch.full((len(words), len(senses)), -1e4)
            chances = table.index_put((rows, columns), logits).softmax(1)[rows, columns]
            return -torch.zeros(len(words)).index_add(0, rows, chances * right).add(1e-8).log()

        tagging = functional.cross_entropy(inner @ self.pos_output / 4, pos, label_smoothing=0.01)
        # Against the senses of other lemmas too, which spreads the space out.
        among_all = -(16 * likeness).log_softmax(1)[rows[right], columns[right]].mean()
        return loss(alone), loss(parts @ mix[2:]), 0.3 * tagging + self.spread * among_all


def train_head(corpus: Corpus, bases: dict, wanted: np.ndarray, recipe: Recipe) -> Head:
    """Fit the towers to the `wanted` words, and store the mean of each sense's uses among them."""
    torch.manual_seed(recipe.seed)
    head, random = Head(dict(bases)), np.random.default_rng(recipe.seed)
    steps = range(0, len(corpus.spans), 8192)
    inputs = np.vstack(
        [head.word_inputs(take_words(corpus.words, slice(at, at + 8192))) for at in steps]
    )
    lessons = Lessons(corpus, head, inputs, wanted, recipe)
    network = Network(inputs.shape[1], lessons.senses.shape[1], recipe)
    matrices = [p for p in network.parameters() if p.ndim == 2]
    rest = {"params": [p for p in network.parameters() if p.ndim < 2], "weight_decay": 0}
    optimiser = torch.optim.AdamW(
        [{"params": matrices}, rest], recipe.rate, weight_decay=recipe.decay, fused=True
    )
    plan = [batch for _ in range(recipe.epochs) for batch in lessons.epoch(random)]
    for step, batch in enumerate(plan):
        for group in optimiser.param_groups:
            group["lr"] = recipe.rate * min((step + 1) / 30, 1 - step / len(plan))
        *arguments, documents, pos = lessons.tensors(batch, random)
        alone, together, asides = network.losses(*arguments, documents, pos)
        weighed = torch.where(documents >= 0, (alone + together) / 2, alone * recipe.examples)
        optimiser.zero_grad()
        (weighed.sum() / recipe.batch + asides).backward()
        optimiser.step()
    arrays = {n.replace(".", "_"): p.detach().numpy() for n, p in network.named_parameters()}
    arrays["pos_output"] = arrays["pos_output"] / 4
    del arrays["mix"]
    head = Head(bases | arrays)
    vectors = head.tower("words", inputs[wanted])
    keys, firsts, owners, counts = np.unique(
        corpus.keys[wanted], return_index=True, return_inverse=True, return_counts=True
    )
    uses = {
        "use_keys": keys,
        "use_meanings": corpus.meanings[wanted][firsts],
        "use_counts": counts.astype(np.int32),
        "use_vectors": group_sums(owners, vectors, len(keys)) / np.float32(counts)[:, None],
    }
    return Head(head.arrays | uses)


class Lessons:
    """The ambiguous words of the corpus, and the dictionary's examples as further words."""

    def __init__(self, corpus: Corpus, head: Head, inputs, wanted, recipe: Recipe) -> None:
        self.recipe, pairs = recipe, corpus.pairs
        self.senses = head.sense_inputs(corpus.senses)
        rows, starts, sizes = np.unique(pairs.words, return_index=True, return_counts=True)
        uses = np.bincount(pairs.senses, corpus.right & wanted[pairs.words])
        rates = np.minimum(1, recipe.plenty / np.maximum(uses, 1)) ** 0.6
        answers = np.zeros(len(inputs), int)
        answers[pairs.words[corpus.right]] = pairs.senses[corpus.right]
        self.columns, self.right = pairs.senses, corpus.right
        # Sampling changes how usual a sense is, and the prior has to say so.
        self.prior = (pairs.prior + np.log(rates[pairs.senses])).astype(np.float32)
        self.inputs, self.rows, self.starts, self.sizes = inputs, rows, starts, sizes
        self.answers, self.pos = answers[rows], corpus.pos[rows]
        self.documents, self.rates = corpus.documents[rows], rates[self.answers] * wanted[rows]
        if recipe.examples and not head.is_large:
            self._add_examples(corpus, head)

    def _add_examples(self, corpus: Corpus, head: Head) -> None:
        senses = corpus.senses.example_senses
        # An example takes its candidates from a word of the corpus with the same lemma.
        like = np.zeros(len(self.senses), int)
        like[self.columns] = self.rows.searchsorted(corpus.pairs.words)
        more = {
            "rows": len(self.inputs) + np.arange(len(senses)),
            "inputs": head.word_inputs(example_words(corpus.senses)),
            "answers": senses,
            "documents": np.full(len(senses), -1),
            "rates": np.full(len(senses), 0.5),
            **{name: getattr(self, name)[like[senses]] for name in ("starts", "sizes", "pos")},
        }
        for name, values in more.items():
            setattr(self, name, np.concatenate([getattr(self, name), values]))

    def epoch(self, random) -> list[np.ndarray]:
        chosen = random.permutation(np.flatnonzero(random.random(len(self.rates)) < self.rates))
        entries = self.columns[self.starts[chosen]]
        # A frequent lemma is dealt into several hands, so that no step is about it alone.
        hands = random.integers(0, np.bincount(entries)[entries] // 96 + 1)
        groups = np.unique(entries * 1000 + hands, return_inverse=True)[1]
        ordered = chosen[np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")]
        return np.array_split(ordered, max(1, len(ordered) // self.recipe.batch))

    def tensors(self, batch, random):
        rows, places = expand_ranges(self.starts[batch], self.sizes[batch])
        used, columns = np.unique(self.columns[places], return_inverse=True)
        tagged = self.documents[batch][rows] >= 0
        answers = self.columns[places] == self.answers[batch][rows]
        senses = self.senses[used]
        # Other dictionaries have no graph.
        bare = random.random(len(self.senses))[self.columns[self.starts[batch]][rows]] < 0.1
        senses[columns[bare], _WIDTHS["word"] + _WIDTHS["text"] :] = 0
        arrays = (
            self.inputs[self.rows[batch]],
            senses,
            np.stack([rows, columns]),
            np.where(tagged, self.right[places], answers),
            self.prior[places] * tagged,
            self.documents[batch],
            self.pos[batch],
        )
        return map(torch.from_numpy, arrays)
