import io
import json

import pandas as pd
import pytest
from shapely import Point

from districtlens.data.describe import describe, describe_text
from districtlens.data.files.spreadsheets import csv_bytes
from districtlens.data.plans.assigning import LeftOut, SeveralPlans
from districtlens.errors import InputError
from tests.data.making import frame, grid, labels_of, noted, shared_out, square, zipped

ROW = grid(1, 4)
CLEAN = "id,district\nu0,1\nu1,1\nu2,2\nu3,2\n"


def listing(labels):
    return "id,district\n" + "".join(f"u{unit},{label}\n" for unit, label in enumerate(labels))


def workbook(rows):
    buffer = io.BytesIO()
    pd.DataFrame(rows).to_excel(buffer, index=False, header=False)
    return buffer.getvalue()


SAVED = {
    "semicolons.csv": CLEAN.replace(",", ";"),
    "bars.txt": CLEAN.replace(",", "|"),
    "spaces.txt": CLEAN.replace(",", "   "),
    "excel unicode.txt": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "mark.csv": "\ufeff" + CLEAN,
    "separator line.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "no header.csv": CLEAN.partition("\n")[2],
    "title.csv": "Proposal B,\nSaved,2024\n,\n" + CLEAN + ",\n\n",
    "untidy.csv": " ID , District ,\n U0 , 1.0,\n\nu1,1,\nu2 ,2.00,\nu3, 2,\n",
    "shuffled.csv": "district,note,id\n2,x,u3\n1,y,u0\n2,x,u2\n1,,u1\n",
    "twice.csv": CLEAN + CLEAN,
    "total.csv": CLEAN + "Total,4\n",
    "plan.zip": zipped({"README.txt": "About", "maps/plan.csv": CLEAN, "__MACOSX/._plan.csv": "x"}),
    "plan.xlsx": workbook(
        [
            ["Title", None],
            [None, None],
            ["id", "district"],
            *([f"u{u}", 1 + u // 2] for u in range(4)),
        ]
    ),
    "districtr.json": json.dumps(
        {"assignment": {"u0": 0, "u1": [0], "u2": 1, "u3": [1]}, "parts": []}
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_plan_as_people_save_it(folder, name):
    assert labels_of(folder.plan(ROW, SAVED[name], name)) == list("1122")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("0 1 2 2", "0 1 2"),
        ("5 1 2 10", "1 2 5 10"),
        ("1B 1A 10 2", "1A 1B 2 10"),
        ("01 1 1 2", "01 1 2"),
        ("1.0 1 1.5 2", "1 1.5 2"),
    ],
)
def test_labels_are_kept_in_natural_order(folder, given, kept):
    assert folder.plan(ROW, listing(given.split())).labels == tuple(kept.split())


def test_words_without_a_header_lose_no_row(folder):
    assert labels_of(folder.plan(ROW, "u0,A\nu1,A\nu2,B\nu3,B\n")) == list("AABB")


def test_our_own_csv_keeps_formulas_as_text_and_reads_back(folder):
    ids, labels = ["=1+1", "@b", "'=c", "Peña"], ["-A", "+B", "=C", "'D"]
    written = csv_bytes(pd.DataFrame({"id": ids, "district": labels, "=n": [-1, 2, 3, 4]}))
    assert written.decode("utf-8-sig").splitlines()[:2] == ["id,district,'=n", "'=1+1,'-A,-1"]
    assert labels_of(folder.plan(grid(1, 4, id=ids), written)) == labels


def test_shuffled_units_keep_their_districts(folder):
    assert labels_of(folder.plan(ROW.iloc[[2, 0, 3, 1]], CLEAN)) == list("2121")


@pytest.mark.parametrize("none", ["ZZ", "zzz", "", "Unassigned", "#N/A"])
def test_no_district_joins_empty_units_and_names_populated_ones(folder, none):
    plan = listing([none, 1, 2, 2])
    joined = folder.plan(grid(1, 4, pop=[0, 5, 5, 5]), plan)
    assert (labels_of(joined), noted(joined.notes, "joined")) == (list("1122"), [0])
    with pytest.raises(LeftOut, match=r'1 unit is not in "Plan 1": u0 \(100 people\)'):
        folder.plan(ROW, plan)


def test_the_choices_for_units_left_out(folder):
    plans = [{"path": folder.add("plan.csv", "id,district\nu0,1\nu1,2\n")}]
    whole = {"column": "id"}

    def read(*plans, **sections):
        return labels_of(folder.load(ROW, plans=plans, **sections).plans[-1])

    assert read(plans[0] | {"unassigned": "neighbour"}) == list("1222")
    assert read(plans[0] | {"partial": True}) == ["1", "2", None, None]
    assert read(whole, plans[0], rules={"redraw": ["u0", "u1"]}) == ["1", "2", None, None]
    with pytest.raises(LeftOut):
        read(plans[0], rules={"redraw": [1, 2]})
    assert describe(folder.load(ROW, False, plans=plans))["plans"]["Plan 1"]["unassigned"] == 2


def test_a_plan_in_pieces_and_out_of_balance_is_described(folder):
    inputs = folder.load(grid(1, 3, plan=list("ABA")), plans=[{"column": "PLAN"}])
    facts = describe(inputs)["plans"]["Plan 1"]
    assert (facts["discontiguous"], facts["max_deviation"]) == (["A"], pytest.approx(1 / 3))
    assert "33.33%; in pieces: A" in describe_text(inputs)


CENSUS = grid(1, 4, id=[f"0100100000{number}" for number in range(4)])


def test_lost_leading_zeros_match(folder):
    plan = "GEOID,CD\n" + "".join(f"100100000{unit},{unit // 2}\n" for unit in range(4))
    assert labels_of(folder.plan(CENSUS, plan)) == list("0011")


def test_ids_that_differ_only_in_zeros_stay_apart(folder):
    table = grid(1, 2, id=["01", "1"])
    assert labels_of(folder.plan(table, "id,district\n1,A\n01,B\n")) == ["B", "A"]


def test_a_row_counter_matches_once_it_is_the_units_id(folder):
    table, sections = grid(1, 2, FID=[7, 8]), {"units": {"id": "FID"}}
    assert labels_of(folder.plan(table, "fid,d\n8,A\n7,B\n", sections=sections)) == ["B", "A"]


def test_a_plan_may_use_another_id_column(folder):
    table = grid(1, 4, VTD=list("wxyz"), GEOID=list("abcd"))
    assert labels_of(folder.plan(table, "vtd,d\nw,1\nx,1\ny,2\nz,2\n")) == list("1122")


@pytest.mark.parametrize(
    ("table", "plan", "message"),
    [
        (CENSUS, "GEOID,CD\n1.001E+13,1\n1.001E+13,2\n", "A spreadsheet has rounded 2 ids"),
        (ROW, CLEAN + "u1,2\n", "more than once with different districts: u1"),
        (ROW, listing("aAbb"), 'letter case or punctuation: "a" and "A"'),
        (ROW, "id,district\nx1,1\nx2,2\n", r"\(x1 and x2\) are not those of the units"),
        (grid(1, 2, FID=[1, 2]), "FID,id,district\n1,x,A\n2,y,B\n", "are not those of the units"),
        (ROW, "id\nu0\nu1\n", "only one column"),
        (ROW, "id,district\n", "no rows"),
        (ROW, "", "is empty"),
        (ROW.drop(columns="id"), "n,district\n0,1\n1,1\n2,2\n3,2\n", "numbered from 1"),
        (CENSUS, "BLOCKID,CD\n010019999991000,1\n", "lists census blocks.*crosswalk"),
    ],
)
def test_a_faulty_list_names_its_cause(folder, table, plan, message):
    with pytest.raises(InputError, match=message):
        folder.plan(table, plan)


def test_a_file_with_several_plans_asks_which(folder):
    wide = "id,House,Senate\nu0,1,1\nu1,2,1\nu2,3,2\nu3,4,2\n"
    with pytest.raises(SeveralPlans, match="House and Senate"):
        folder.plan(ROW, wide)
    assert labels_of(folder.plan(ROW, wide, column="senate")) == list("1122")


def test_a_list_of_counties_covers_their_units(folder):
    table = grid(1, 4, id=["51001a1", "51001a2", "51003a1", "51005a1"])
    plan = "FIPS,district\n51001,1\n51003,2\n51005,2\n"
    assert labels_of(folder.plan(table, plan)) == list("1122")


def polygons(folder, shapes, table=ROW, crs="EPSG:5070", labels=None, **options):
    drawn = frame(shapes, **({"DISTRICT": labels} if labels else {})).to_crs(crs)
    return folder.plan(table, drawn, "plan.gpkg", **options)


@pytest.mark.parametrize("crs", ["EPSG:5070", "EPSG:4326", "EPSG:3857"])
def test_polygons_in_any_projection(folder, crs):
    plan = polygons(folder, [square(2, 0, 2), square(0, 0, 2), Point(0, 0)], crs=crs)
    assert (labels_of(plan), plan.portions) == (list("2211"), None)


def test_a_shifted_plan_goes_by_largest_overlap_and_is_shared_out(folder):
    shapes = [square(0.3, 0.4, 2), square(2.3, 0.4, 2)]
    inputs = folder.load(ROW, plans=[{"path": folder.add("plan.gpkg", frame(shapes))}])
    (plan,) = inputs.plans
    assert labels_of(plan) == list("1122")
    assert shared_out(plan, inputs.population) == pytest.approx([230, 170], abs=0.1)
    assert (plan.portions.basis, noted(plan.notes, "split")) == ("area", [2])
    assert describe(inputs)["plans"]["Plan 1"]["people_moved"] == 30


def test_a_unit_that_no_polygon_touches_is_named(folder):
    shapes = [square(0, 0), square(1, 0, 1.9)]
    with pytest.raises(LeftOut, match="u3"):
        polygons(folder, shapes)
    assert labels_of(polygons(folder, shapes, unassigned="neighbour")) == list("1222")


def test_a_water_polygon_takes_no_shore_unit(folder):
    shapes = [square(0, 0, 2), square(2, 0, 1.2), square(3.2, 0)]
    assert labels_of(polygons(folder, shapes, labels=["1", "2", "ZZ"])) == list("1122")


def test_the_rest_of_the_state_is_no_district(folder):
    table, labels = grid(1, 12), ["1", "2", "3", "0"]
    shapes = [square(0, 0), square(1, 0), square(2, 0, 1.25), square(3.25, 0, 9)]
    with pytest.raises(LeftOut, match="9 units"):
        polygons(folder, shapes, table, labels=labels)
    for drawn in (4, 3):
        plan = polygons(folder, shapes[:drawn], table, labels=labels[:drawn], partial=True)
        assert labels_of(plan) == ["1", "2", "3", *[None] * 9]
        assert shared_out(plan, table["pop"].values) == pytest.approx([100, 100, 125], abs=0.1)
    assert "0" in polygons(folder, shapes, table, labels=labels, not_districts=[]).labels


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([square(50, 50)], "do not overlap the units"),
        ([square(0, 0, 4), square(0, 0, 4)], "overlap each other"),
        ([square(0, 0, 1.6), square(1.6, 0, 0.8), square(2.4, 0, 1.6)], "too large.*district 2"),
    ],
)
def test_faulty_polygons_name_their_cause(folder, shapes, message):
    with pytest.raises(InputError, match=message):
        polygons(folder, shapes)


def test_totals_are_matched_to_the_studys_groups_and_elections(folder):
    table = grid(1, 4, B=[1] * 4, V=[9] * 4, D=[2] * 4, R=[3] * 4)
    totals = (
        'plan,district,population,bvap,vap,d,r\nA,1,5,1,2,3,4\nA,2,5,1,2,3,4\nB,10,"1,400",7,8,1,2\n'
        "B,9,900,5,6,3,4\nB,Total,2300,12,14,4,6\n"
    )
    sections = {
        "groups": [{"name": "BVAP", "count": "B", "of": "V"}],
        "elections": [{"name": "Mayor", "votes": {"Red": "R", "Blue": "D"}}],
    }
    plan = {"path": folder.add("totals.csv", totals)}
    with pytest.raises(SeveralPlans, match="A and B"):
        folder.load(table, plans=[plan], **sections)
    (read,) = folder.load(table, plans=[plan | {"select": "b"}], **sections).totals_plans
    assert (read.labels, read.population.tolist()) == (("9", "10"), [900, 1400])
    assert {name: [side.tolist() for side in pair] for name, pair in read.totals.items()} == {
        "BVAP": [[5, 7], [6, 8]],
        "Mayor": [[4, 2], [3, 1]],
    }


def test_incumbents_by_id_by_point_or_by_latitude(folder):
    points = frame([square(3, 0).centroid, square(0, 0).centroid, square(3, 0).centroid])
    places = "name,Latitude,Longitude\n" + "".join(
        f"A,{p.y},{p.x}\n" for p in points.to_crs(4326).geometry
    )
    files = {
        "ids.csv": "name,unit\nA,u3\nB,u0\nC,u3\n",
        "points.gpkg": points,
        "places.csv": places,
    }
    for name, content in files.items():
        homes = folder.load(ROW, incumbents={"path": folder.add(name, content)}).incumbents
        assert homes.tolist() == [3, 0, 3]
    with pytest.raises(InputError, match="1 incumbent in none of the units: row 4"):
        folder.load(ROW, incumbents={"path": folder.add("far.csv", places + "B,0,0\n")})
