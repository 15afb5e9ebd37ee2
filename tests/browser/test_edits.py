"""Wrong turns while editing: double clicks, a second tab, and taking a removal back."""

from districtlens.study.study import Study
from tests.browser.driving import expect, go_to, press, settle, visit
from tests.browser.steps import add_plan_from_column, choose
from tests.data.making import Folder, grid

COLUMNS = {"a": [1, 1, 2, 2], "b": [1, 2, 2, 2], "c": [1, 1, 1, 2], "x": [9] * 4, "y": [7] * 4}


def stored(workspace, tmp_path, **settings):
    file = tmp_path / Folder(tmp_path).add("units.parquet", grid(1, 4, **COLUMNS))
    with workspace.building() as folder:
        units = {"path": folder.add_file(file.name, file.read_bytes()), "population": "pop"}
        table = folder.add_file("more.csv", b"id,a,n\nu0,1,5\nu1,2,5\nu2,2,5\nu3,3,5\n")
        folder.save(Study(units=units, tables=[{"path": table}], **settings))
    return folder


def names(sources):
    return [source.name for source in sources]


def double_click(page, button):
    """So slowly that the page is redrawn between the two clicks."""
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)


def test_no_click_in_either_tab_loses_work(page, workspace, tmp_path):
    election = {"name": "Mayor", "votes": {"Reds": "x", "Blues": "y"}}
    folder = stored(
        workspace,
        tmp_path,
        plans=[{"name": name, "column": name} for name in "ab"],
        groups=[{"name": name, "count": "x", "of": "pop"} for name in ("Mine", "Twin")],
        elections=[election],
    )
    visit(page, f"/data?study={folder.id}")
    other = page.context.new_page()
    visit(other, f"/plans?study={folder.id}")
    add_plan_from_column(other, "more.csv:a")

    expect(page.get_by_role("checkbox", name="Twin")).to_be_checked()
    for name in ("Mine", "Mayor"):
        page.get_by_test_id("stCheckbox").get_by_text(name, exact=True).click()
        settle(page)
    assert names(folder.study.plans) == ["a", "b", "more.csv:a"]
    assert (names(folder.study.groups), folder.study.elections) == (["Twin"], ())
    page.reload()
    for name in ("Mine", "Mayor"):
        page.get_by_test_id("stCheckbox").get_by_text(name, exact=True).click()
        settle(page)
    assert names(folder.study.groups + folder.study.elections) == ["Twin", "Mine", "Mayor"]

    press(page, "Remove")
    expect(page.get_by_text('Removed the table "more.csv".')).to_be_in_viewport()
    go_to(page, "Plans")
    choose(page, "Plan", "more.csv:a")
    expect(page.get_by_text("3 districts.")).to_be_visible()

    choose(other, "Plan", "a")
    choose(page, "Plan", "a")
    double_click(page, page.get_by_text("Remove", exact=True))
    assert names(folder.study.plans) == ["b", "more.csv:a"]
    press(other, "Remove")  # which still shows the plan that has gone
    assert names(folder.study.plans) == ["b", "more.csv:a"]
    add_plan_from_column(other, "c")
    press(page, "Undo")
    assert names(folder.study.plans) == ["a", "b", "more.csv:a", "c"]

    go_to(page, "Start")
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete").click()
    press(page.get_by_role("dialog"), "Delete")
    assert not workspace.studies() and "study=" not in page.url
    expect(page.get_by_role("button", name="Undo")).to_be_visible(timeout=5000)
    page.reload()
    press(page, "Recently removed")
    press(page, "Put back")
    assert workspace.studies() == [folder]
