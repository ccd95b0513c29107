import pytest

from sectorcast import bundled
from sectorcast.errors import InputError
from sectorcast.study import Study, load_study


@pytest.mark.parametrize("name", bundled.studies())
def test_bundled_studies_run_the_papers_whole_grid(name):
    study = load_study(name)
    assert len(study.lstm_units) * len(study.lstm_batch_sizes) * len(study.lstm_learning_rates) == 45
    assert (study.trials, study.splits) == (10, ("4:3", "5:2", "6:1"))


def test_paths_are_relative_to_the_file_and_overrides_win(tmp_path):
    (tmp_path / "study.toml").write_text('inputs = "day/*.csv"\nsector = "sector.geojson"\ntrials = 7\n')
    study = load_study(tmp_path / "study.toml", {"lstm_epochs": "9", "splits": "1:1,2:1"}, quick=True)
    assert (study.inputs, study.sector) == ((str(tmp_path / "day/*.csv"),), tmp_path / "sector.geojson")
    assert (study.trials, study.lstm_epochs, study.splits) == (3, 9, ("1:1", "2:1"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('inputs = "a.csv"\ntrails = 3', "did you mean trials"),
        ('inputs = "a.csv"\ntarget = "velocity"', "choose from paper_conflicts"),
        ('inputs = "a.csv"\nmodels = ["arima"]', "no model 'arima'"),
        ('title = "Nothing to read"', "either inputs"),
        ("inputs = a.csv", "not valid TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_study(tmp_path / "study.toml")


def test_every_setting_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "studies.md").read_text()
    assert [name for name in Study.model_fields if f"`{name}`" not in page] == []
