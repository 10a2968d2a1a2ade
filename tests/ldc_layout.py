"""Writes a tiny corpus of made-up news in the layout of the LDC's RST Discourse Treebank."""

import re
from pathlib import Path

# "|" starts an EDU, "¶" a paragraph and "§" a sentence; the last two start an EDU as well.
STORY = (
    "¶Mr. {name} said |that {firm} Corp. will sell its U.S. mills |because orders fell. "
    '§"Nobody wants them," |he added--|(a view |that Dr. Okafor disputes).'
    "¶Shares rose {number}.5 cents, |although trading was thin. "
    "§Analysts expect a buyer |to appear by spring."
)
# Two of these are in DISRPT's dev set, and the last two have the other naming scheme.
TRAINING = [*(f"wsj_{number:04}" for number in range(603, 607)), "wsj_0608", "wsj_0609"]
TRAINING += ["wsj_0610", "wsj_0611", "file1", "file2"]
TEST = ["wsj_0602", "wsj_0607"]


def marked_story(name):
    number = (TRAINING + TEST).index(name)
    story = STORY.format(
        name=("Abara", "Brandt", "Castell")[number % 3],
        firm=("Tolliver", "Marsh", "Quill", "Halden")[number % 4],
        number=number,
    )
    return story.replace(".¶", ". §") if name.startswith("file") else story


def edus_of(name):
    return [edu.strip() for edu in re.split("[|¶§]", marked_story(name))[1:]]


def sentences_of(name):
    return [part.replace("|", "").strip() for part in re.split("[¶§]", marked_story(name))[1:]]


def write_ldc_corpus(data_root):
    """Writes it where SEGJAX_DATA=data_root finds it, and returns the treebank's folder."""
    root = Path(data_root) / "rst_discourse_treebank"
    main = root / "data" / "RSTtrees-WSJ-main-1.0"
    double = root / "data" / "RSTtrees-WSJ-double-1.0"
    for folder, names in ((main / "TRAINING", TRAINING), (main / "TEST", TEST), (double, TEST)):
        folder.mkdir(parents=True)
        for name in names:
            _write_document(folder, name)
    return root


def _write_document(folder, name):
    marked, edus = marked_story(name), edus_of(name)
    running = marked[1:].replace("|", "").replace("§", "\n").replace("¶", " \n\n") + " \n\n"
    # As in the treebank, line breaks are unreliable and the two texts disagree a little.
    running = running.replace("Corp. ", "Corp. \n").replace("orders fell", "new orders Fell")
    ends_paragraph = [mark == "¶" for mark in re.findall("[|¶§]", marked)[1:]] + [False]
    leaves = [
        f"  ( Nucleus (leaf {number}) (rel2par List) (text _!{edu}{'<P>' * ends}_!) )"
        for number, (edu, ends) in enumerate(zip(edus, ends_paragraph, strict=True), 1)
    ]
    leaves[1] += "//TT_ERR"
    stem = name if name.startswith("file") else f"{name}.out"
    (folder / stem).write_text(running)
    (folder / f"{stem}.edus").write_text("".join(f"    {edu}\n" for edu in edus))
    (folder / f"{stem}.dis").write_text("\n".join([f"( Root (span 1 {len(edus)})", *leaves, ")\n"]))
