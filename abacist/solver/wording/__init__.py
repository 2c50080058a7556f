"""The words around the maths, in English or Chinese."""
