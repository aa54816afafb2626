"""Loads and stores, with the obligations that they make."""
