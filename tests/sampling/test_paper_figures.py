import pytest

from tests.benchmarks.paper_figures import figure_7, figure_8

pytestmark = pytest.mark.slow


def test_flip_grows_tendrils_in_arkansas_and_recom_does_not(data, tmp_path):
    found = figure_7(data, tmp_path)
    cut, boundary, _ = found["flip", False]
    assert 0.42 < cut < 0.5 and boundary > 0.9
    assert 0.035 < found["recom", False][0] < 0.06
    cut, _, unmoved = found["flip", True]
    assert 0.048 < cut <= 0.05 and unmoved > found["recom", True][2] + 0.2


def test_flip_reports_its_start_and_recom_the_electorate():
    found = figure_8()
    assert found["flip", "west"][4] > 0.9 and found["flip", "north"][0] > 0.5
    for home in ("north", "west"):
        assert found["recom", home][3:6] == pytest.approx([0.14, 0.75, 0.11], abs=0.07)
