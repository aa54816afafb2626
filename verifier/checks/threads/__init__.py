"""Claims about two threads of one launch, and about the end of each loop."""
