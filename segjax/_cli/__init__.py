"""The `segjax` command: flags in, one call out."""
