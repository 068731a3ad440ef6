import re
import tomllib

import pytest

from tests.screens import ROOT, screen, text


def test_the_english_sample_is_glove_and_says_so(english, store):
    # How these two begin in glove.840B.300d, by the tests of torchtext.
    glove = {"the": [0.27204, -0.06203, -0.1884], "people": [-0.19686, 0.11579, -0.41091]}
    for word, start in glove.items():
        assert english.vectors[english.index[word], :3] == pytest.approx(start, rel=1e-3)
    shown = text(screen("choose", model="spacy-en-10k", words=100))
    assert re.search(r"GloVe Common Crawl 840B, by Pennington[^.]*\. Licence: PDDL", shown)
    assert "CC0" not in shown
    licence = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["license"]
    assert "PDDL-1.0" in licence.split()
