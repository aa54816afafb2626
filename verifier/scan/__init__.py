"""Checks a whole library with no spec: finds its entries, infers a spec for each, and verifies that.

Nothing here can make a proof. What is inferred becomes an ordinary spec, and is printed as needs.
"""
