"""The networks, as thin Flax modules over `segjax.ops`."""
