"""Files that could be misread: each is read rightly and said so, asked about, or refused."""

import io
import tomllib

import openpyxl
import pytest
from shapely import Point

from districtlens.data.describe import describe_text
from districtlens.data.elsewhere import Elsewhere
from districtlens.data.files.layer import Question, SeveralLayers
from districtlens.data.load import load_inputs
from districtlens.data.plans.assigning import DoubtfulDistrict, LeftOut, SeveralPlans
from districtlens.errors import InputError
from districtlens.study.file import parse_study, study_text
from tests.data.making import frame, grid, labels_of, square
from tests.data.test_blocks import IDS, LIST, PEOPLE, PRECINCTS, rows

ROW = grid(1, 6)
UNITS = [f"u{number}" for number in range(6)]
OLD, NEW = "111222", "121212"
ELECTION = {"name": "Mayor", "votes": {"Blue": "d", "Red": "r"}}


def book(**sheets):
    made, buffer = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for title, lines in sheets.items():
        sheet = made.create_sheet(title)
        for line in lines:
            sheet.append(line)
    made.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "labels"),
    [
        ("District", "New District", NEW),
        ("CD2016", "My plan", NEW),
        ("District", "Plan", NEW),
        ("District", "Voters of the Bay Area", NEW),
        ("District", "Okafor", "ABABAB"),
        ("District", "Changes", ["", "", "2", "", "", "1"]),
        ("District", "Renumbered", "222111"),
    ],
)
def test_two_columns_of_districts_are_asked_about(folder, old, new, labels):
    plan = rows(f"VTD,{old},{new}", UNITS, OLD, labels)
    with pytest.raises(SeveralPlans) as asked:
        folder.plan(ROW, plan)
    assert asked.value.choices == [old, new]
    read = folder.plan(ROW, plan, partial=True, **asked.value.answer(new))
    assert labels_of(read) == [label or None for label in labels]
    assert f'ids from "VTD", districts from "{new}"' in str(read.reading)


def test_columns_that_are_no_other_plan_raise_no_question(folder):
    header = "VTD,County,District,District name,Population,Town"
    plan = rows(header, UNITS, "AABBCC", OLD, ["East"] * 3 + ["West"] * 3, NEW, "PQQQQQ")
    assert labels_of(folder.plan(ROW, plan)) == list(OLD)


THIRDS = [square(0, 0, 2), square(2, 0, 2), square(4, 0, 2)]


@pytest.mark.parametrize("name", ["CounDist", "WARD_NO", "SEAT"])
def test_shapes_are_not_labelled_by_a_counter(folder, name):
    drawn = frame(
        THIRDS, id=[1, 2, 3], OBJECTID=[1, 2, 3], POP=[201, 200, 199], **{name: [3, 1, 2]}
    )
    plan = folder.plan(ROW, drawn, "plan.parquet")
    assert (labels_of(plan), plan.reading.columns) == (list("331122"), {"column": name})


def test_shapes_with_two_numberings_are_asked_about(folder):
    drawn = frame(THIRDS, DISTRICT=[1, 2, 3], DIST_NAME=["No. 1", "No. 2", "No. 3"])
    assert labels_of(folder.plan(ROW, drawn, "plan.parquet")) == list("112233")
    with pytest.raises(SeveralPlans, match="DISTRICT and NEW_DIST"):
        folder.plan(ROW, drawn.assign(NEW_DIST=[3, 1, 2]), "plan.parquet")


def test_a_stored_study_keeps_the_reading_that_it_was_run_with(folder):
    files = {
        "both.csv": rows("VTD,District,New District", UNITS, OLD, NEW),
        "districtr.csv": rows('"id-town-town_blocks-2-Wards",assignment', UNITS, "000111"),
        "pocket.csv": rows("id,district", UNITS, "011222"),
        "shapes.parquet": frame(THIRDS, id=[1, 2, 3], CounDist=[3, 1, 2]),
    }
    plans = [{"path": folder.add(name, content)} for name, content in files.items()]
    new = folder.study(grid(1, 6, pop=[1, 150, 150, 100, 100, 100]), plans=plans)
    stored = study_text(new).replace(", reader = 2", "").replace("reader = 2\n", "")
    old = parse_study(stored.encode(), "study.toml")
    assert tomllib.loads(study_text(old)) == tomllib.loads(stored)
    read = load_inputs(old, folder.path, folder.cache).plans
    assert ["".join(labels_of(plan)) for plan in read] == [OLD, "000111", "011222", "112233"]
    assert '"New District" may be the districts' in read[0].notes[0].text
    with pytest.raises(Question):
        load_inputs(parse_study(study_text(new).encode(), ""), folder.path, folder.cache)


def test_districtrs_csv_is_numbered_as_its_screen_is(folder):
    plan = folder.plan(ROW, rows('"id-town-town_blocks-2-Wards",assignment', UNITS, "000111"))
    assert labels_of(plan) == list(OLD)
    assert labels_of(folder.plan(ROW, rows("id,assignment", UNITS, "000111"))) == list("000111")


@pytest.mark.parametrize("label", ["0", "999", "-9", "Unknown"])
def test_a_pocket_under_a_placeholder_is_asked_about(folder, label):
    table = grid(1, 7)
    plan = rows("id,district", table.id, [1, 1, 1, label, 2, 2, 2])
    with pytest.raises(DoubtfulDistrict, match="100 people") as asked:
        folder.plan(table, plan)
    unassigned, district = map(asked.value.answer, asked.value.choices)
    with pytest.raises(LeftOut, match="u3"):
        folder.plan(table, plan, **unassigned)
    assert len(folder.plan(table, plan, **district).labels) == 3


VOTES = "id,place,d,r\nu0,Lee,10,20\n{}\nu2,Polk,50,60\nu3,Ida,70,80\n"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (VOTES.format("u1,Story,119,804,93492"), "more"),
        (VOTES.format("u1,Story, Iowa,30,40"), "more"),
        (VOTES.format("u1,30,40"), "fewer"),
        (VOTES.replace("\n", ",\n").format("u1,Story,119,804,93492"), "more"),
        ("id,d,r,note\nu0,1,2,\nu1,119,804,93492,\nu2,1,2,\nu3,1,2,\n", "more"),
        ("u0,10,20\nu2,50,60\nu1,119,804,93492\nu3,70,80\n", "more"),
    ],
)
def test_a_shifted_row_is_refused_by_its_number(folder, text, problem):
    with pytest.raises(InputError, match=f'Row 3 of "votes.csv" has {problem} fields'):
        folder.load(grid(1, 4), tables=[{"path": folder.add("votes.csv", text)}])


def test_footnotes_and_blank_ends_are_no_shifted_rows(folder):
    text = "id,d,r,note\nu0,1,2,late\nu1,3,4\nTotal,4,6\nSource: the county, 2024\n"
    tables = [{"path": folder.add("votes.csv", text)}]
    inputs = folder.load(grid(1, 2), tables=tables, elections=[ELECTION])
    assert inputs.elections[0].second.tolist() == [2, 4]
    assert 'Read "votes.csv" as a table: ids from "id".' in describe_text(inputs)


CENSUS = [f"4500{county}00000{number}" for county in (1, 3) for number in (1, 2, 3)]


@pytest.mark.parametrize(
    ("columns", "plan"),
    [
        ({"id": CENSUS}, rows("geo_id,zone", [f"vtd:{each}" for each in CENSUS], NEW)),
        ({"id": CENSUS}, rows("GEO_ID,zone", [f"15000US{each}" for each in CENSUS], NEW)),
        ({"id": [f"7000000US{each}" for each in CENSUS]}, rows("GEOID,zone", CENSUS, NEW)),
        ({"id": CENSUS}, rows("COUNTYFP,VTDST,district", "111333", "123123", NEW)),
        (
            {"COUNTY": list("AAABBB"), "VTD": ["01", "02", "03"] * 2},
            rows("county,precinct,district", "AAABBB", "123123", NEW),
        ),
        ({"path": IDS[:6]}, rows("geo_id,zone", IDS[:6], NEW)),
    ],
)
def test_ids_in_other_spellings_and_columns_match(folder, columns, plan):
    assert labels_of(folder.plan(grid(1, 6, **columns), plan)) == list(NEW)


def test_blocks_may_be_points(folder):
    points = frame([Point(1000 * x + 500, 500) for x in range(9)], GEOID20=IDS, POP20=PEOPLE)
    degrees = points.to_crs(4326).geometry
    table = rows("GEOID20,POP20,INTPTLAT20,INTPTLON20", IDS, PEOPLE, degrees.y, degrees.x)
    for path in (folder.add("blocks.parquet", points), folder.add("blocks.csv", table)):
        plans = [{"path": folder.add("plan.csv", LIST)}]
        inputs = folder.load(PRECINCTS, plans=plans, blocks={"path": path})
        assert labels_of(inputs.plans[0]) == list("122")
        assert 'people from "POP20"' in describe_text(inputs)


def test_a_plan_for_another_place_says_so(folder):
    next_door = frame([square(0, 0.99, 3, 5), square(3, 0.99, 3, 5)], DISTRICT=[1, 2])
    with pytest.raises(Elsewhere, match="only graze"):
        folder.plan(ROW, next_door, "plan.parquet")
    alabama = "GEOID20,District\n011150402091000,3\n011150402091001,2\n"
    with pytest.raises(Elsewhere, match="in Alabama, and the units are in North Carolina"):
        folder.plan(grid(1, 2, id=["370011", "370032"], COUNTY=["37001", "37003"]), alabama)
    for table in (ROW, grid(5, 223).drop(columns="id")):  # row 1115 is no county 01115
        with pytest.raises(Elsewhere, match="in Alabama, and the units are not"):
            folder.plan(table, alabama)


@pytest.mark.parametrize("ids", [[f"{n:010}" for n in range(1, 7)], ["1", "2"]])
def test_foreign_ids_never_match_row_numbers(folder, ids):
    plan = rows("BLOCKID,DISTRICT", ids, NEW[: len(ids)])
    for table in (ROW.drop(columns="id"), ROW.assign(id=range(1, 7))):
        with pytest.raises(InputError, match="another place"):
            folder.plan(table, plan, partial=True)


TOTALS = "plan,district,pop\nMine,1,200\nMine,2,200\n{}\nYours,1,200\nYours,2,200\nYours,3,200\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Mine,,200", 'counts with no district: where "pop" is 200'),
        ("Mnie,3,200", 'rows for 3 name the plan "Mnie", and are missing from "Mine"'),
        (",3,200", "rows for 3 name no plan"),
    ],
)
def test_no_row_of_totals_is_dropped(folder, row, message):
    plans = [{"path": folder.add("totals.csv", TOTALS.format(row)), "select": "Mine"}]
    with pytest.raises(InputError, match=message):
        folder.load(ROW, plans=plans)


def test_a_workbook_is_read_for_its_plans(folder):
    sheets = {
        "Notes": [["Author", "Staff"], ["Saved", "Monday"]],
        "Assignments": [["VTD", "District"], *zip(UNITS, NEW, strict=True)],
        "Figures": [["Name", "Value"], ["Seats", 2], ["Mean", 3], [1, 2, 3], [2, 3, 4]],
        "Summary": [["District", "Population"], [1, "=1+1"], [2, "=1+1"]],
    }
    plan = folder.plan(ROW, book(**sheets), "plan.xlsx")
    assert labels_of(plan) == list(NEW)
    assert 'Read "Assignments" in "plan.xlsx" (not "Notes", "Figures" and' in str(plan.reading)
    assert labels_of(folder.plan(ROW, book(**sheets), "plan.xlsx", id="VTD")) == list(NEW)
    faulty = [*sheets["Assignments"], ["u0", "2"]]
    with pytest.raises(SeveralLayers) as asked:
        folder.plan(ROW, book(**sheets, Draft=faulty), "plan.xlsx")
    assert asked.value.choices == ["plan.xlsx/Assignments", "plan.xlsx/Draft"]


def test_formulas_without_values_are_named_as_the_cause(folder):
    plan = book(Plan=[["VTD", "District"], *([unit, "=1+1"] for unit in UNITS)])
    with pytest.raises(InputError, match=r'"District".*formulas that were saved without'):
        folder.plan(ROW, plan, "plan.xlsx")
    votes = book(Votes=[["id", "d", "r"], *([unit, 1, "=1+1"] for unit in UNITS)])
    with pytest.raises(InputError, match=r'"r".*formulas that were saved without'):
        folder.load(ROW, tables=[{"path": folder.add("votes.xlsx", votes)}], elections=[ELECTION])


def test_a_precinct_stored_twice_counts_once(folder):
    def spread(shapes, **columns):
        votes = frame(shapes, **{"PCT": list("aba"), "d": [70, 20, 70], "r": [3, 8, 3]} | columns)
        tables = [{"path": folder.add("votes.parquet", votes), "spread": True}]
        return folder.load(grid(1, 3), tables=tables, elections=[ELECTION])

    copied = [square(0, 0, 2), square(2, 0), square(0, 0, 2)]
    assert spread(copied).elections[0].first == pytest.approx([35, 35, 20])
    in_parts = spread([square(0, 0), square(1, 0), square(2, 0)])
    assert in_parts.elections[0].first == pytest.approx([35, 20, 35])
    assert "Counted once" in in_parts.notes[0].text
    with pytest.raises(InputError, match="has a more than once"):
        spread(copied, d=[70, 20, 71])
    twice = folder.load(grid(1, 3).iloc[[0, 1, 2, 1]].reset_index(drop=True))
    assert (twice.population.sum(), twice.notes[0].kind) == (300, "copies")
