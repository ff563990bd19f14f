"""Stage 3, a job for each pass: rasterizer -> interpolator -> sampler -> combiner -> blender, in tiles."""
