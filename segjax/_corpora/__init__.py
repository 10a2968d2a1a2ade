"""Labelled data in, documents with their gold boundaries out."""
