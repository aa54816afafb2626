"""Finds, shrinks and confirms failing sizes. Nothing here can make a proof."""
