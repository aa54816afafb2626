"""Answers questions about a guard: at one size, over a grid of sizes, and between two revisions."""
