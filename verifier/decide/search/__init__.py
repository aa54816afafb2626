"""Chooses what to try: rules, splits, lemmas and values. Nothing here can make a proof."""
