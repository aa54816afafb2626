"""What a compiler's command line, or a compile database, says about a source."""
