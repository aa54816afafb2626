"""Finds the clauses that a guard lacks, writes them as C++ and proves the code under them."""
