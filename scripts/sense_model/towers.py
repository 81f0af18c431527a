"""Trains a head. A step takes the words of a few lemmas, so each meets the others' uses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from corpus import Corpus, take_words
from torch import nn
from torch.nn import functional

from linkwright.fitting.runtime import has_bfloat16
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.model.groups import group_sums
from linkwright.linkers.senses.model.heads import Head, example_words

_WIDTHS = {"word": 512, "text": 160, "large": 640}
_SAMPLE = 30_000
# Where the processor has it, products are four times as quick.
_PRECISION = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
_MASK_POOL = 2**23


@dataclass(frozen=True)
class Recipe:
    width: int = 256
    hidden: int = 768
    epochs: int = 5
    # Once the held-out words are let in.
    more_epochs: int = 2
    batch: int = 512
    rate: float = 4e-3
    decay: float = 0.1
    dropout: float = 0.2
    # A sense with more uses than this is sampled.
    plenty: int = 12
    examples: float = 0.5
    spread: float = 0.5
    # The weight of a teacher's answers.
    imitation: float = 0.7
    seed: int = 0


def fit_bases(corpus: Corpus, large_width: int | None) -> dict:
    """Find the main directions of the frozen vectors, and even their variances out halfway."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(corpus.all_tagged))[:_SAMPLE]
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
        # Drawing a fresh mask for dropout would take longer than the products.
        self.masks = torch.rand(_MASK_POOL).ge_(recipe.dropout).div_(1 - recipe.dropout)
        self.masks = self.masks.to(_PRECISION)
        # Both towers start as one projection of the word's vector, which is a fair model already.
        shared = torch.randn(
            _WIDTHS["word"], recipe.width, generator=torch.Generator().manual_seed(recipe.seed)
        )
        self.direct.data[: len(shared)] = torch.linalg.qr(shared)[0]

    def forward(self, inputs):
        direct, weights, bias, output = (
            each.to(_PRECISION) for each in (self.direct, self.hidden, self.bias, self.output)
        )
        inputs = self._drop(inputs.to(_PRECISION))
        hidden = self._drop(torch.relu(inputs @ weights + bias))
        vectors = functional.normalize((inputs @ direct + hidden @ output).float())
        return vectors, torch.cat([inputs, hidden], 1)

    def _drop(self, values):
        start = int(torch.randint(_MASK_POOL - values.numel(), ()))
        return values * self.masks[start : start + values.numel()].view_as(values)


def _likeness(words, senses):
    return (words.to(_PRECISION) @ senses.to(_PRECISION).T).float()


def _usage(vectors, rows, columns, tagged, documents):
    """Return, for each pair, its sense's uses in other documents: their number, and the cosine."""
    size = int(columns.max()) + 1
    cells = torch.unique(documents[rows] * size + columns, return_inverse=True)[1]
    every, local = (torch.bincount(each, tagged.float()) for each in (columns, cells))
    counts = every[columns] - local[cells]
    [seen] = counts.nonzero(as_tuple=True)
    uses = vectors.index_select(0, rows[tagged])

    def sums(groups):
        names, places = torch.unique(torch.cat([groups[tagged], groups[seen]]), return_inverse=True)
        totals = uses.new_zeros(len(names), uses.shape[1]).index_add(0, places[: len(uses)], uses)
        return totals.index_select(0, places[len(uses) :])

    means = sums(columns) - sums(cells)
    cosines = (vectors.index_select(0, rows[seen]) * means).sum(1) / (means.norm(dim=1) + 1e-3)
    return counts, torch.zeros(len(rows)).index_put((seen,), cosines)


class Network(nn.Module):
    def __init__(self, word_inputs: int, sense_inputs: int, recipe: Recipe) -> None:
        super().__init__()
        self.words, self.senses = Tower(word_inputs, recipe), Tower(sense_inputs, recipe)
        self.pos_output = nn.Parameter(torch.zeros(word_inputs + recipe.hidden, 4))
        self.spread, self.imitation = recipe.spread, recipe.imitation
        # In tens, so that they learn as quickly as the rest.
        self.mix = nn.Parameter(torch.tensor([1.2, 0.06, 0.8, 0.06, 0.3, 0.6, -0.15, -0.3]))

    def losses(self, words, senses, pairs, right, prior, taught, documents, pos):
        """Return each word's loss by gloss alone, its loss with uses too, and the side losses."""
        rows, columns = pairs
        vectors, inner = self.words(words)
        likeness = _likeness(vectors, self.senses(senses)[0])
        gloss = likeness[rows, columns]
        tagged = right & (documents[rows] >= 0)
        counts, usage = _usage(vectors, rows, columns, tagged, documents)
        seen, sure = (counts > 0).float(), counts / (counts + 3)
        mix = 10 * self.mix
        alone = mix[0] * gloss + mix[1] * prior
        parts = torch.stack([gloss, prior, usage, usage * sure, seen, sure], 1)

        def loss(logits):
            odds, zeros = logits.exp(), torch.zeros(len(words))
            chances = zeros.index_add(0, rows, odds * right) / zeros.index_add(0, rows, odds)
            return -chances.add(1e-8).log()

        parts_of_speech = _likeness(inner, self.pos_output.T) / 4
        tagging = functional.cross_entropy(parts_of_speech, pos, label_smoothing=0.01)
        # Against the senses of other lemmas too, which spreads the space out.
        among_all = (16 * likeness).log_softmax(1)
        asides = 0.3 * tagging - self.spread * among_all[rows[right], columns[right]].mean()
        if taught is not None:  # distillation (Hinton et al. 2015)
            wanted = (16 * _likeness(*taught)).softmax(1) * taught[0].any(1, keepdim=True)
            asides = asides - self.imitation * (wanted * among_all).sum(1).mean()
        return loss(alone), loss(parts @ mix[2:]), asides


class Training:
    """The towers of one head, which can be taught further after they have been tried."""

    def __init__(self, corpus: Corpus, bases: dict, recipe: Recipe) -> None:
        torch.manual_seed(recipe.seed)
        self.corpus, self.bases, self.recipe = corpus, bases, recipe
        self.random, frozen = np.random.default_rng(recipe.seed), Head(bases)
        parts = (slice(at, at + 8192) for at in range(0, len(corpus.spans), 8192))
        inputs = np.vstack([frozen.word_inputs(take_words(corpus.words, p)) for p in parts])
        self.lessons = Lessons(corpus, frozen, inputs, recipe)
        self.network = Network(inputs.shape[1], self.lessons.senses.shape[1], recipe)

    def train(self, wanted: np.ndarray, epochs: int, rate: float, teacher=None) -> "Trained":
        """Fit the towers to the `wanted` words, and to a better head's `Trained` vectors."""
        recipe, network, lessons, random = self.recipe, self.network, self.lessons, self.random
        lessons.keep_to(wanted, teacher)
        matrices = [p for p in network.parameters() if p.ndim == 2]
        rest = {"params": [p for p in network.parameters() if p.ndim < 2], "weight_decay": 0}
        optimiser = torch.optim.AdamW(
            [{"params": matrices}, rest], rate, weight_decay=recipe.decay, fused=True
        )
        plan = [batch for _ in range(epochs) for batch in lessons.epoch(random)]
        for step, batch in enumerate(plan):
            for group in optimiser.param_groups:
                group["lr"] = rate * min((step + 1) / 30, 1 - step / len(plan))
            *arguments, documents, pos = lessons.tensors(batch, random)
            alone, together, asides = network.losses(*arguments, documents, pos)
            weighed = torch.where(documents >= 0, (alone + together) / 2, alone * recipe.examples)
            optimiser.zero_grad()
            (weighed.sum() / recipe.batch + asides).backward()
            optimiser.step()
        return self._trained(wanted)

    def _trained(self, wanted: np.ndarray) -> "Trained":
        """Store the towers, and the mean of each sense's uses among the `wanted` words."""
        named, corpus = self.network.named_parameters(), self.corpus
        arrays = {name.replace(".", "_"): each.detach().numpy().copy() for name, each in named}
        arrays["pos_output"] /= 4
        del arrays["mix"]
        head, rows = Head(self.bases | arrays), np.flatnonzero(wanted)
        words = np.zeros((len(self.lessons.inputs), self.recipe.width), np.float32)
        for part in np.array_split(rows, len(rows) // 8192 + 1):
            words[part] = head.tower("words", self.lessons.inputs[part])
        keys, firsts, owners, counts = np.unique(
            corpus.keys[rows], return_index=True, return_inverse=True, return_counts=True
        )
        uses = {
            "use_keys": keys,
            "use_meanings": corpus.meanings[rows][firsts],
            "use_counts": counts.astype(np.int32),
            "use_vectors": group_sums(owners, words[rows], len(keys)) / np.float32(counts)[:, None],
        }
        return Trained(Head(head.arrays | uses), words, head.tower("senses", self.lessons.senses))


class Trained(NamedTuple):
    """A head, and its vectors of the corpus. Words that it was not taught have zeros."""

    head: Head
    words: np.ndarray
    senses: np.ndarray


class Lessons:
    """The ambiguous words of the corpus, and the dictionary's examples as further words."""

    def __init__(self, corpus: Corpus, head: Head, inputs, recipe: Recipe) -> None:
        self.recipe, self.pairs = recipe, corpus.pairs
        self.senses = head.sense_inputs(corpus.senses)
        rows, starts, sizes = np.unique(self.pairs.words, return_index=True, return_counts=True)
        answers = np.zeros(len(inputs), int)
        answers[self.pairs.words[corpus.right]] = self.pairs.senses[corpus.right]
        self.columns, self.right = self.pairs.senses, corpus.right
        self.inputs, self.rows, self.starts, self.sizes = inputs, rows, starts, sizes
        self.answers, self.pos = answers[rows], corpus.pos[rows]
        self.documents = corpus.documents[rows]
        if recipe.examples and not head.is_large:
            self._add_examples(corpus, head)

    def keep_to(self, wanted: np.ndarray, teacher: Trained | None) -> None:
        """Set how often each word is drawn, and whose vectors are imitated."""
        uses = np.bincount(self.columns, self.right & wanted[self.pairs.words])
        rates = np.minimum(1, self.recipe.plenty / np.maximum(uses, 1)) ** 0.6
        # Sampling changes how usual a sense is, and the prior has to say so.
        self.prior = (self.pairs.prior + np.log(rates[self.columns])).astype(np.float32)
        tagged = self.documents >= 0
        self.rates = np.full(len(self.rows), 0.5)
        self.rates[tagged] = rates[self.answers[tagged]] * wanted[self.rows[tagged]]
        self.taught = None
        if teacher:
            words = np.pad(teacher.words, [(0, len(self.inputs) - len(teacher.words)), (0, 0)])
            self.taught = torch.from_numpy(words), torch.from_numpy(teacher.senses)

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
        *first, documents, pos = map(torch.from_numpy, arrays)
        taught = self.taught and (self.taught[0][self.rows[batch]], self.taught[1][used])
        return *first, taught, documents, pos
