"""The claim that a cell is written before it is used."""
