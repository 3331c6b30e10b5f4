import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.domains.formats import write_example
from boa.domains.mall.generator import generate, planted
from boa.domains.mall.problem import MallProblem
from boa.domains.mall.sheets.example import write_mall

SHEETS = {
    "areas": "area,locations,attractiveness\nNorth,4,1.5\nSouth,2,\n",
    "types": "type,group,rent,least,ideal,most,falloff\nShoes,Wear,100,1,3,5,10%\n"
    "Hats,Wear,50,,2,3,\n",
    "sizes": "size,factor,most\nLarge,,1\n",
    "groups": "group,bonus\nWear,30\n",
    "fixed rents": "type,South,North,Remarks\nHats,7,,since 2020\n",
}


def load(folder, **changes):
    for name, text in (SHEETS | changes).items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return boa.load(folder)


def test_empty_cells_take_their_defaults(tmp_path):
    mall = load(tmp_path).mall
    assert [area.attractiveness for area in mall.areas] == [1.5, 1]
    assert [(kind.least, kind.falloff) for kind in mall.types] == [(1, 0.1), (0, 0.05)]
    assert (mall.sizes[2].factor, mall.sizes[2].most) == (1.3, 1)
    assert mall.types[1].fixed == {"South": 7, "North": 0}


def test_all_faults_come_at_once_with_their_cells(tmp_path):
    types = SHEETS["types"].replace("1,3,5", "4,3,5").replace("Hats,Wear", "Hats,Waer")
    with pytest.raises(boa.InputError) as raised:
        load(tmp_path, types=types, **{"fixed rents": "type,Nort\nHats,7\n"})
    for words in ("B3: 'Waer' is not a group", "E2: The ideal must", "Did you mean 'North'"):
        assert words in str(raised.value)


def test_a_mall_past_the_limit_is_refused(tmp_path):
    with pytest.raises(boa.InputError, match="8,000 locations, and the limit is 5,000"):
        load(tmp_path, areas="area,locations\nNorth,4000\nSouth,4000\n")


@given(st.sampled_from(list(SHEETS)), st.integers(0, 90), st.text(',"\n 0159.-%x', max_size=4))
def test_a_damaged_sheet_is_refused_or_solved(tmp_path_factory, name, at, junk):
    text = SHEETS[name]
    at %= len(text)
    with contextlib.suppress(boa.InputError):
        problem = load(tmp_path_factory.mktemp("fuzz"), **{name: text[:at] + junk + text[at + 1 :]})
        result = boa.solve(problem, evaluations=5, runs=1)
        assert result.solution.sum() == problem.mall.locations


@pytest.mark.parametrize("name", ["mall.xlsx", "mall"])
def test_a_written_mall_reads_back(tmp_path, name):
    write_mall(generate(3).mall, tmp_path / name)
    problem = boa.load(tmp_path / name)
    assert (problem.mall, problem.notices) == (generate(3).mall, [])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_written_layout_reads_back(tmp_path, suffix):
    mall, layout = planted(0, 100, 5, 30, 0.5)
    MallProblem(mall).write(layout, tmp_path / f"out{suffix}")
    assert (MallProblem(mall).read(tmp_path / f"out{suffix}") == layout).all()


def test_the_picture_colours_complete_groups(tmp_path):
    grid = load(tmp_path).grid(np.array([[3, 1], [2, 0]]))
    assert grid.cells[0] == ["Shoes (large)", "Shoes (medium)"]
    assert grid.cells[3] == ["Hats (small)", ""]
    assert grid.tones[0] == ["Wear (complete)", ""]


@pytest.mark.parametrize("method", ["auto", "boa", "ga"])
def test_the_example_is_solved(tmp_path, method):
    write_example("mall", tmp_path / "mall.xlsx")
    problem = boa.load(tmp_path / "mall.xlsx")
    assert problem.mall == boa.load(boa.example_path("mall")).mall
    result = boa.solve(problem, method=method, generations=10, runs=1)
    assert result.feasible
    assert problem.shown(result.cost) > 0
