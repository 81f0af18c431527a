"""Scores for a graph's predicted facts, and for the paths behind them."""
