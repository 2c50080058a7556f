"""Evidence about functions: where to sample them, where they are zero, and what their integrals come to."""
