"""Recognises an input's format from its first pages. What nothing else claims is prose."""

from __future__ import annotations

import json
import re

_OBJECT_START = re.compile(r"""(?:\[\s*)?\{\s*(?:"[^"\n]*"|'\w+')\s*:|\{\s*\}""")
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
_LONG_HEAD = 16_000  # Shorter heads are whole files.


def detect_format(head: str, path: str) -> str:
    """One of the input formats; "json" stands for JSON Lines too."""
    head = head.lstrip()
    if _is_json(head):
        return "json"
    if "\t" in head:
        from segjax._formats.disrpt import looks_like_disrpt

        if looks_like_disrpt(head):
            return "disrpt"
    if re.search(r"WEBVTT|\d ?[:：] ?\d|->|(?i:start.*text|text.*start)", head[:4000]):
        from segjax._formats.transcripts.parsing import transcript_format

        if found := transcript_format(head):
            return found
    # A file that was meant to be JSON is better refused than segmented.
    return "json" if _JSON_NAME.search(path) else "text"


def _is_json(head: str) -> bool:
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    records = sum(line.startswith('{"') and line.rstrip().endswith("}") for line in lines)
    if records > len(lines) / 2:  # JSON Lines, even if the first is damaged.
        return True
    if not head.startswith(("{", "[")):
        return False
    opens_object = _OBJECT_START.match(head) is not None
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(head)
    except json.JSONDecodeError as error:
        runs_past_head = len(head) > _LONG_HEAD and error.pos > _LONG_HEAD / 2
        return opens_object or runs_past_head
    except (ValueError, RecursionError):
        return True
    # Prose may open with a citation or an example: "[1] Smith", "{} is the empty set".
    rest = head[end:]
    return not rest.strip() or (opens_object and not re.match(r"[ \t]+[^\W\d]", rest))
