"""Steering a language model: one sampling loop, and a file for each method."""
