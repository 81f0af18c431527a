"""Scoring links, answers, rankings and candidates against gold pairs."""

from collections.abc import Iterable
from dataclasses import replace

from linkwright.eval.links.exhaustive import ExhaustiveRanking, pool_notes
from linkwright.eval.links.inputs import Pairs, pair_table
from linkwright.eval.links.pairs import score_answers, score_blocking, score_pairs
from linkwright.eval.links.rankings import Rankings, gold_ranks
from linkwright.eval.links.ranks import DEFAULT_TOP_K, Ties, score_ranks, tie_notes
from linkwright.eval.links.relations import SUBSUMPTIONS, wanted_relations
from linkwright.eval.report import EvaluationReport
from linkwright.formats.links.relations import EXACT


class Evaluator:
    """The metrics of linking, for any system's output. Empty input scores 0.0.

    Pairs are `(source_id, target_id)`, pairs of `Entity`, `AlignmentResult`s, `Links`,
    `Candidates`, a data frame or a path. A target of `None` says that the source has no match.
    Pairs and answers that all have a probability get `calibration_error` too.
    """

    @staticmethod
    def evaluate(
        predictions: Pairs, ground_truth: Pairs, *, partial_gold: bool = False
    ) -> EvaluationReport:
        """Give `precision@1`, `recall` and `f1`, where any one of a source's answers counts.

        Precision divides by the distinct predicted pairs, recall by the distinct gold sources.

        Args:
            partial_gold: Ignore predictions for sources that the gold does not list.

        >>> Evaluator.evaluate([("e1", "a"), ("e2", "x")], [("e1", "a"), ("e2", "b")]).metrics
        {'precision@1': 0.5, 'recall': 0.5, 'f1': 0.5}
        """
        return score_answers(
            pair_table(predictions, "predictions"),
            pair_table(ground_truth, "ground_truth"),
            partial_gold=partial_gold,
        )

    @staticmethod
    def evaluate_pairs(
        predictions: Pairs, ground_truth: Pairs, *, partial_gold: bool = False
    ) -> EvaluationReport:
        """Give `precision`, `recall` and `f1` over sets of pairs: every gold pair is wanted.

        Predictions with a `relation` of `broader` or `narrower` are scored beside those.

        Args:
            partial_gold: Ignore predictions for sources that the gold does not list.
        """
        predicted = pair_table(predictions, "predictions", (EXACT, *SUBSUMPTIONS))
        gold = pair_table(ground_truth, "ground_truth", wanted_relations(predicted))
        return score_pairs(predicted, gold, partial_gold=partial_gold)

    @staticmethod
    def evaluate_ranked(
        ranked_predictions: Rankings,
        ground_truth: Pairs,
        top_k: int | Iterable[int] = DEFAULT_TOP_K,
        *,
        best_answer: bool = False,
        ties: Ties = "realistic",
    ) -> EvaluationReport:
        """Give `Hits@k` for each `top_k`, and `MRR` over whole rankings, dividing by gold rows.

        A gold source without a ranking is a miss. Rankings for other sources change nothing.

        Args:
            ranked_predictions: `(source_id, [target ids, best first])`. `Links` stand for all
                their candidates; an `AlignmentResult` for its target, then its alternatives.
                What `rank_exhaustive` returns is scored by counting, and its pool is stated.
            best_answer: Score each gold source once, by its best-ranked answer.
            ties: An answer tied with other targets, in a table or an exhaustive ranking, takes
                their first (`optimistic`), mean (`realistic`) or last (`pessimistic`) place.

        >>> ranked = [("e1", ["a", "y"]), ("e2", ["x", "b"])]
        >>> Evaluator.evaluate_ranked(ranked, [("e1", "a"), ("e2", "b")], [1, 5]).metrics
        {'Hits@1': 0.5, 'Hits@5': 1.0, 'MRR': 0.75}
        """
        ranks = gold_ranks(ranked_predictions, pair_table(ground_truth, "ground_truth"))
        report = score_ranks(ranks, top_k, best_answer=best_answer, ties=ties)
        if isinstance(ranked_predictions, ExhaustiveRanking):
            counts = {**report.counts, "pool": len(ranked_predictions.target_ids)}
            notes = pool_notes(ranked_predictions, ranks)
            report = replace(report, counts=counts, notes=tuple(notes))
        return report.with_notes(*tie_notes(report, ties))

    @staticmethod
    def evaluate_blocking(
        candidate_pairs: Pairs,
        ground_truth: Pairs,
        dataset1_size: int,
        dataset2_size: int | None = None,
    ) -> EvaluationReport:
        """Give `pair_completeness` and `reduction_ratio`.

        They are the share of gold pairs that are candidates, and the share of all possible pairs
        that are not. The second is `None` without `dataset2_size`.

        >>> Evaluator.evaluate_blocking([("e1", "a")], [("e1", "a"), ("e2", "b")], 2, 2).metrics
        {'pair_completeness': 0.5, 'reduction_ratio': 0.75}
        """
        return score_blocking(
            pair_table(candidate_pairs, "candidate_pairs"),
            pair_table(ground_truth, "ground_truth"),
            dataset1_size,
            dataset2_size,
        )
