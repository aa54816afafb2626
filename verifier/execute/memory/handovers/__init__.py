"""Follows an integer or a pointer that one thread leaves in shared memory, or for a later kernel."""
