"""Diagonal Gaussian mixtures and their statistics."""
