import json
from pathlib import Path

import pytest

from abacist.errors import InputError
from abacist.templates import TemplateStore, read_templates

BMI = 'def body_mass_index(weight_kg, height_m):\n    """Body mass index."""\n    return weight_kg / height_m**2\n'


def test_the_store_keeps_lists_and_removes(tmp_path):
    store, (template,) = TemplateStore(tmp_path / "new"), read_templates(BMI)
    assert store.templates() == []
    store.keep(template)
    with pytest.raises(InputError, match="already"):
        store.keep(template)
    store.keep(template, replace=True)
    assert TemplateStore(tmp_path / "new").templates() == [template]
    store.remove("body_mass_index")
    assert store.templates() == []
    for name in ("body_mass_index", "../other"):
        with pytest.raises(InputError):
            store.remove(name)


def test_version_1_opens_and_other_files_are_passed_over(tmp_path):
    stored = {"format": "abacist-template", "version": 1, "name": "body_mass_index", "source": BMI}
    (tmp_path / "body_mass_index.json").write_text("\ufeff" + json.dumps(stored))
    (tmp_path / "newer.json").write_text(json.dumps(stored | {"version": 2}))
    (tmp_path / "broken.json").write_text("{")
    assert [template.name for template in TemplateStore(tmp_path).templates()] == ["body_mass_index"]
    assert len(list(tmp_path.iterdir())) == 3


def test_a_template_that_version_1_kept_still_computes(docker_sandbox):
    (template,) = TemplateStore(Path(__file__).parents[1] / "data/v1/templates").templates()
    assert template.signature == "sacks(n1, n2)"
    assert docker_sandbox.run(f"{template.source}\nsacks(100, 8)").value == "12.5"
