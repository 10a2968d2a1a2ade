"""Split text into discourse units, sentences and topics, and transcripts into chapters."""

__version__ = "0.1.0"
