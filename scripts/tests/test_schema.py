"""The schema of result files holds for every writer. bench's and the estimator's are tested beside them."""

import json

import jsonschema
import pytest
from conftest import ROOT, built, runner
from result_files import assert_fits_the_schema

FILES = [*ROOT.glob("results/**/*.json"), *ROOT.glob("scripts/tests/released/results/[!g]*.json")]


@pytest.mark.parametrize("path", sorted(FILES), ids=lambda path: path.name)
def test_committed_and_released_files(path):
    assert_fits_the_schema(path.read_text())


@pytest.mark.parametrize(
    ("preset", "call"),
    [
        ("native", "ebash --kernel aesni"),
        ("avr", "bench --kernel avr-fast --lengths 64"),
        ("rtl", "bench --kernel parallel --lengths 64"),
    ],
)
def test_the_labs_writers(preset, call):
    assert_fits_the_schema(
        runner(built(preset) / "groestl-lab")(*call.split(), "--bits", 256, "--format", "json").stdout
    )


@pytest.mark.parametrize("change", [{"status": "fine"}, {"length": "short"}, {"bits": "256"}, {"undescribed": 1}])
def test_a_wrong_row_is_refused(change):
    document = json.loads((ROOT / "results/atmega163.json").read_text())
    document["results"][0] |= change
    with pytest.raises(jsonschema.ValidationError):
        assert_fits_the_schema(json.dumps(document))
