"""Reading, adding and removing sources, and the candidates that they bring."""
