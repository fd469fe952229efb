"""Gathers each kind of state as parts of a pack. The assembler lists the functions that it calls."""
