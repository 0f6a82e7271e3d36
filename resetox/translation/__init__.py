"""Steering a translation model: one beam search, and a file for each method."""
