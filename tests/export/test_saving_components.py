import csv

import pytest

import rotcore
from tests import made

ROTATION = rotcore.rotate(made.random_model(40, 4))


def test_a_component_is_saved_with_its_own_settings(tmp_path):
    component = ROTATION.component(2, top=3)
    rotcore.save(component, tmp_path / "poles.csv")
    rows = list(csv.DictReader((tmp_path / "poles.csv").open(encoding="utf-8-sig")))
    assert {row["component"] for row in rows} == {"2"}
    assert {row["word"] for row in rows} == {*component.negative.words, *component.positive.words}
    rotcore.save(component, tmp_path / "poles.svg")
    assert component.positive.words[0] in (tmp_path / "poles.svg").read_text()


def test_a_rotation_is_saved_as_its_coordinates_or_its_overview(tmp_path):
    rotcore.save(ROTATION, tmp_path / "coordinates.npz")
    assert rotcore.load(tmp_path / "coordinates.npz").vectors == pytest.approx(ROTATION.coordinates)
    rotcore.save(ROTATION, tmp_path / "overview.pdf")
    assert (tmp_path / "overview.pdf").read_bytes().startswith(b"%PDF")


def test_a_rotation_is_not_saved_over_its_model(save):
    path = save(made.text(ROTATION.model.words, ROTATION.model.vectors), "m.vec")
    before = path.read_bytes()
    with pytest.raises(rotcore.RotcoreError, match="Choose another name"):
        rotcore.save(rotcore.rotate(rotcore.load(path)), path)
    assert path.read_bytes() == before
