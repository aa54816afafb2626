"""Looks for counterexamples and for lemmas worth trying. Nothing here can make a proof."""
