"""Follows an integer or a pointer that one thread of a block leaves in shared memory for the others."""
