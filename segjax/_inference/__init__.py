"""Running trained models on documents."""
