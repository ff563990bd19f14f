"""Stage 2, a job for each chunk of a draw: vertices -> VU -> clipper -> setup -> triangles."""
