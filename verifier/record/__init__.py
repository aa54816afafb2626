"""Recorded calls: the recorder, and the reader of its log."""
