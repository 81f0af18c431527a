"""A PyKEEN model (Ali et al. 2021), asked by ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linkwright.core.errors import LinkwrightError, import_extra

# A model may expand every query against every entity in every dimension.
_SCORES_AT_ONCE = 2**17


class PyKEENScores:
    """The scores of a model, given the triples factory that it was trained on."""

    def __init__(self, model: Any, factory: Any) -> None:
        if not hasattr(model, "predict_t") or not hasattr(factory, "entity_to_id"):
            raise LinkwrightError("expected a PyKEEN model and its TriplesFactory, with labels")
        self._model = model
        self._entity_ids: dict[str, int] = factory.entity_to_id
        self._relation_ids: dict[str, int] = factory.relation_to_id
        self.entities = sorted(self._entity_ids, key=self._entity_ids.__getitem__)

    def score_tails(self, heads: Sequence[str], relations: Sequence[str]) -> np.ndarray:
        """Score every entity as the tail of each head and relation."""
        columns = _coded(heads, self._entity_ids), _coded(relations, self._relation_ids)
        return self._predict(self._model.predict_t, columns)

    def score_heads(self, relations: Sequence[str], tails: Sequence[str]) -> np.ndarray:
        """Score every entity as the head of each relation and tail."""
        columns = _coded(relations, self._relation_ids), _coded(tails, self._entity_ids)
        return self._predict(self._model.predict_h, columns)

    def _predict(self, predict: Any, columns: tuple[list[int], list[int]]) -> np.ndarray:
        torch = import_extra("torch", "kge")
        queries = torch.tensor(list(zip(*columns, strict=True)), device=self._model.device)
        step = max(1, _SCORES_AT_ONCE // len(self.entities))
        with torch.no_grad():
            return np.concatenate([predict(part).cpu().numpy() for part in queries.split(step)])


def _coded(names: Sequence[str], ids: dict[str, int]) -> list[int]:
    try:
        return [ids[name] for name in names]
    except KeyError as error:
        raise LinkwrightError(f"the PyKEEN model was not trained with {error}") from None
