"""The training loop, its batches and checkpoints, and evaluation."""
