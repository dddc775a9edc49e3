"""Round loops, and what a model of a CPU's pipeline makes of them."""
