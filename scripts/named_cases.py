"""Write a base with just those patterns of a learned base that players have a name for, and with no settings:

python scripts/named_cases.py BASE FOLDER

`precedent learn --refine --base FOLDER` then keeps those patterns under their names, and induces all the rest afresh.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from precedent.casebase.editing.editor import manifest_text
from precedent.casebase.formats import learned, manifest
from precedent.casebase.formats.files import write_folder
from precedent.casebase.formats.locations import HANDCRAFTED
from precedent.casebase.loading import load_base
from precedent.cbr.codes import TREES
from precedent.cbr.explain.words.titles import title_of

name, folder = sys.argv[1], Path(sys.argv[2])
cases = load_base(name).learned or sys.exit(f"{name} has no learned patterns")
notes = [""] * TREES + [title_of(cases.pattern(node).answers[0]).note.text for node in range(TREES, len(cases.nodes))]
# A case that only refines a named structure has the note of the one above it, and need not be kept.
is_named = [note not in ("", notes[parent]) for note, parent in zip(notes, cases.nodes["parent"], strict=True)]
kept = cases.summed_up(np.array(is_named), np.maximum) | (cases.depths < 0)
named = replace(cases.only(kept), settings=cases.settings[:0])
text = manifest_text(folder, f"The named patterns of {name}", None)
content = learned.learned_bytes(load_base(HANDCRAFTED).root, named)
write_folder(folder, {learned.FILE: content, manifest.FILE: text.encode()})
print(f"Wrote {folder}, with {len(named):,} cases.")
