"""Turn a few partial labels into full ones.

No clip is judged in all three categories, and some tags have a dozen examples, which a GRU would learn by
heart. So strongly regularised logistic regressions, which start from the teachers' opinion, are fitted to the
labels, and the heads learn from their probabilities on all of the audio.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from tagger_core.training.built_in.labels import MAIN_GENRE_TAGS, MOOD_CHOICE_TAGS, hints

_COMPONENTS = 128
_WHITENING = 0.3
_TAG_PENALTY = 0.2
_MAIN_GENRE_PENALTY = 0.08
_MOOD_PENALTY = 0.25
_HINT_PENALTY = 0.3
_SOME_MOOD_FITS = 0.8  # what the probabilities of a choice's moods, each alone, add up to at least


class _Regression(nn.Module):
    def __init__(self, outputs: int, penalty: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(_COMPONENTS, outputs))
        self.trust = nn.Parameter(torch.ones(outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self._penalty = penalty

    def forward(self, features: Tensor, opinions: Tensor) -> Tensor:
        return features @ self.weights + opinions * self.trust + self.bias

    def fit(self, loss: Callable[[], Tensor]) -> None:
        optimiser = torch.optim.LBFGS(
            self.parameters(), max_iter=300, history_size=10, line_search_fn="strong_wolfe"
        )

        def objective() -> Tensor:
            optimiser.zero_grad()
            total = (
                loss()
                + self._penalty * self.weights.square().sum()
                + _HINT_PENALTY * (self.trust - 1).square().sum()
            )
            total.backward()
            return total

        optimiser.step(objective)
        self.requires_grad_(False)


class _Choice(_Regression):
    """One among several tags. Unlike a regression for each, it can place a tag between two others."""

    def __init__(self, columns: list[int], penalty: float) -> None:
        super().__init__(len(columns), penalty)
        self.columns = columns

    def forward(self, features: Tensor, opinions: Tensor) -> Tensor:
        """Log probabilities."""
        return super().forward(features, opinions[:, self.columns]).log_softmax(dim=1)

    def learn(self, features: Tensor, opinions: Tensor, candidates: Tensor, weights: Tensor) -> None:
        """Any of a recording's candidates is right."""
        excluded = candidates == 0
        self.fit(lambda: -self(features, opinions).masked_fill(excluded, -1e4).logsumexp(dim=1) @ weights)


def _favour_the_rare(candidates: Tensor) -> Tensor:
    """Each recording's weight, going halfway to equal genres, whose shares here are an accident."""
    choices = candidates.count_nonzero(dim=1).clamp_min(1)
    totals = (candidates / choices[:, None]).sum(dim=0).clamp_min(1)
    return candidates @ (totals.mean() / totals).sqrt() / choices


class Labeller:
    def __init__(self, heard: Tensor, tags: Tensor, candidates: Tensor, moods: list[Tensor]) -> None:
        """Fit to the tables of `labels`.

        `heard` [n, teachers.WIDTH] is the student's imitation of the teachers. `candidates` holds each
        recording's weight where a main genre is possible, and zero elsewhere; `moods` does the same for each
        choice of moods.
        """
        self._mean, self._spread = heard.mean(dim=0), heard.std(dim=0)
        standard = (heard - self._mean) / self._spread
        _, sizes, directions = torch.linalg.svd(standard, full_matrices=False)
        axes = (directions.T / sizes**_WHITENING)[:, :_COMPONENTS]
        self._axes = axes / (standard @ axes).square().sum(dim=1).mean().sqrt()
        self._hint_spread = hints(standard).std(dim=0)
        features, opinions = self._inputs(heard)

        self._tags = _Regression(tags.shape[1], _TAG_PENALTY)
        judged, truth = (~tags.isnan()).float(), tags.nan_to_num()
        one_of = (candidates > 0) & tags[:, MAIN_GENRE_TAGS].isnan()  # as under 4Q's one label Pop/Rock
        vague = one_of.any(dim=1)

        def each_tag() -> Tensor:
            logits = self._tags(features, opinions)
            some = logits[:, MAIN_GENRE_TAGS].masked_fill(~one_of, -1e4)[vague].logsumexp(dim=1)
            known = binary_cross_entropy_with_logits(logits, truth, judged, reduction="sum")
            return known + softplus(-some).sum()

        self._tags.fit(each_tag)

        self._main_genre = _Choice(MAIN_GENRE_TAGS, _MAIN_GENRE_PENALTY)
        self._main_genre.learn(features, opinions, candidates, _favour_the_rare(candidates))
        self._moods = [_Choice(columns, _MOOD_PENALTY) for columns in MOOD_CHOICE_TAGS]
        for choice, table in zip(self._moods, moods, strict=True):
            choice.learn(features, opinions, table, table.amax(dim=1))

    def _inputs(self, heard: Tensor) -> tuple[Tensor, Tensor]:
        standard = (heard - self._mean) / self._spread
        return standard @ self._axes, hints(standard) / self._hint_spread

    def __call__(self, heard: Tensor) -> tuple[Tensor, Tensor]:
        """[n, teachers.WIDTH] -> probabilities [n, tags] and [n, main genres]."""
        features, opinions = self._inputs(heard)
        alone = self._tags(features, opinions).sigmoid()
        # A tag's probability is the mean of what is said of it: alone, and in each choice that has it.
        sums, votes = alone.clone(), torch.ones(alone.shape[1])
        for choice in self._moods:
            # A choice would give one of its moods even to music that has none of them.
            fits = (alone[:, choice.columns].sum(dim=1, keepdim=True) / _SOME_MOOD_FITS).clamp_max(1)
            sums[:, choice.columns] += fits * choice(features, opinions).exp()
            votes[choice.columns] += 1
        return sums / votes, self._main_genre(features, opinions).exp()
