"""Taking files away, and handing them over, in a real browser."""

import zipfile

import pytest

from districtlens.server import run_jobs
from districtlens.study.file import map_paths
from tests.browser.driving import Server, expect, press, settle, upload, visit, visiting, wait_until
from tests.browser.test_results import A_RUN, tab, verdict
from tests.real_states import virginia


@pytest.mark.slow
def test_every_download_of_a_real_state_in_one_browser(page, workspace, data, tmp_path):
    study = virginia(counties="ignore").replace(sampler={"steps": 1200, "burn_in": 200, "thin": 5})
    with workspace.building() as folder:
        folder.save(
            map_paths(study, lambda path: folder.add_file(path, (data / path).read_bytes()))
        )
        workspace.run(folder)
    page.goto(f"/findings?study={folder.id}")
    expect(verdict(page)).to_be_visible(timeout=A_RUN)
    tab(page, "Downloads")
    buttons = page.locator('[class*="st-key-save-"] button:visible').all()
    arrived = []
    page.on("download", lambda download: arrived.append(download))
    for button in buttons:  # without waiting for any file
        # On a busy server, Streamlit can drop a click that follows another within an instant.
        with page.expect_request("**/download/*"):
            button.click()
    wait_until(lambda: page.wait_for_timeout(50) or len(arrived) == len(buttons), "every file")
    files = [download.path() for download in arrived]
    # A browser has six connections to a site, and a large answer left unread holds one.
    assert sum(file.stat().st_size > 500_000 for file in files) > 6
    assert any(
        "study.toml" in zipfile.ZipFile(f).namelist() for f in files if zipfile.is_zipfile(f)
    )

    (run,) = run_jobs.runs_in(folder)
    max(run.path.glob("plans/*.npz")).write_bytes(b"damaged")
    press(page, "JSONL")
    expect(page.locator("#notices [role=alert]")).to_contain_text("is missing or damaged")
    page.reload()
    expect(verdict(page)).to_be_visible()


def test_the_limits_on_workspaces_and_on_uploads_in_memory(browser, tmp_path):
    limits = {"DISTRICTLENS_WORKSPACES": "1", "DISTRICTLENS_UPLOAD_MEMORY_MB": "3"}

    def file(name):
        return {"name": name, "mimeType": "text/plain", "buffer": bytes(2 * 2**20)}

    with Server(tmp_path / "home", **limits) as server, visiting(browser, server.url) as ann:
        notice = ann.locator("#notices [role=alert]")
        ann.get_by_text("Open a study file or a replay bundle").click()
        upload(ann, file("first.csv"))
        expect(notice).to_have_count(0)
        upload(ann, file("second.csv"))
        expect(notice).to_contain_text("the server holds as many uploads in memory as it may")
        press(ann, "Close")

        press(ann, "Upload your files")  # the first picker is gone, and its file with it
        ann.get_by_test_id("stSidebarNavLink").filter(has_text="Start").click()
        settle(ann)
        ann.get_by_text("Open a study file or a replay bundle").click()
        upload(ann, file("third.csv"))
        expect(ann.get_by_role("button", name="Open these files")).to_be_enabled()
        expect(notice).to_have_count(0)

        with visiting(browser, server.url) as bob:
            expect(bob.get_by_role("alert")).to_contain_text("no room for another visitor")
        visit(ann, "/")  # a tab that has gone holds nothing
        ann.get_by_text("Open a study file or a replay bundle").click()
        upload(ann, file("fourth.csv"))
        expect(ann.get_by_role("button", name="Open these files")).to_be_enabled()
        expect(notice).to_have_count(0)
