"""Privacy, sharing and durability, as two visitors see them."""

import re
import shutil
import subprocess

import pytest

from districtlens.server import run_jobs, settings
from districtlens.server.gate import COOKIE
from districtlens.server.queue import Queue
from districtlens.server.workspaces import Workspace
from districtlens.study.editing import with_rules, with_sampler, with_section
from districtlens.study.file import parse_study, study_text
from tests import toy_state
from tests.browser.driving import (
    ROOT,
    Server,
    expect,
    free_port,
    go_to,
    press,
    settle,
    upload,
    visit,
    visiting,
    wait_until,
)
from tests.browser.test_results import A_RUN, tab, verdict
from tests.small_study import precincts, small_study, store

HOSTILE = (
    "![x](/x.png) <b>b</b> **c** $d$ :red[e] :smile: :material/home: www.example.org "
    "a@example.org http://example.org -> -- `f` &amp; \\"
)


def open_name(page):
    return page.locator(".st-key-open-study strong")


def card(page, name):
    return page.locator('[class*="st-key-saved-"]').filter(has=page.get_by_text(name, exact=True))


def choose(page, name, action):
    press(card(page, name), "More")
    page.get_by_role("menuitem", name=action).click()
    settle(page)


def rename(page, name, new):
    choose(page, name, "Rename")
    page.get_by_role("dialog").get_by_role("textbox").fill(new)
    press(page.get_by_role("dialog"), "Rename")


def bring(page, name):
    """Open a study file with its data, and come back to Start."""
    page.get_by_text("Open a study file or a replay bundle").click()
    files = {"study.toml": study_text(small_study(name)).encode(), "squares.geojson": precincts()}
    upload(page, *({"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()))
    press(page, "Open these files")
    expect(open_name(page)).to_have_text(name)
    go_to(page, "Start")


def private_link(page):
    page.get_by_text("Your private link").click()
    return page.locator("code", has_text="/open/").inner_text()


def status(page, address):
    return page.evaluate("address => fetch(address).then(answer => answer.status)", address)


def held_back(page, label):
    """Press a download's button, and return the address that the browser would have fetched."""
    page.route("**/download/*", lambda route: route.abort(), times=1)
    with page.expect_request("**/download/*") as asked:
        press(page, label)
    expect(page.locator("#notices")).to_contain_text("the connection broke")
    page.locator("#notices button").click()
    return asked.value.url


def check_privacy(ann, bob):
    bring(ann, "Draft map")
    choose(ann, "Draft map", "Save study file")
    with ann.expect_download() as saved:
        press(ann.get_by_role("dialog"), "Download")
    assert parse_study(saved.value.path().read_bytes(), "").name == "Draft map"

    address = held_back(ann, "Download")
    assert [status(visitor, address) for visitor in (bob, ann, bob)] == [404, 200, 404]
    assert status(ann, "/_stcore/metrics") == 404
    assert ann.evaluate("[...document.images].every(image => image.naturalWidth)")
    visit(bob, "/plans?" + ann.url.partition("?")[2])
    expect(bob.get_by_text("This study is not available")).to_be_visible()
    go_to(bob, "Start")
    expect(bob.get_by_text("Draft map")).to_have_count(0)
    assert COOKIE not in ann.evaluate("document.cookie")

    visit(ann, "/")
    old = private_link(ann)
    visit(bob, old)
    choose(bob, "Draft map", "Delete")
    press(ann, "Replace this link")
    with ann.expect_navigation():
        ann.get_by_role("button", name="Replace it").dblclick()
    settle(ann)
    bob.get_by_role("button", name="Delete for good").click()
    expect(bob.get_by_test_id("stApp")).not_to_have_attribute(
        "data-test-connection-state", "CONNECTED"
    )
    bob.goto(old)
    expect(bob.get_by_text("This link opens no workspace")).to_be_visible()
    visit(bob, "/")
    expect(bob.get_by_text("Draft map")).to_have_count(0)
    visit(bob, private_link(ann))
    expect(card(bob, "Draft map")).to_be_visible()


def check_sharing(owner, reader, promise):
    """The reader keeps the findings while the owner works, and loses everything on Revoke."""
    workspace = Workspace.of(private_link(owner).rpartition("/")[2])
    with workspace.building() as folder:
        path = folder.add_file("toy.geojson", toy_state.precincts())
        folder.save(toy_state.toy_study(path, steps=600, burn_in=100, thin=10))
        workspace.run(folder)
    visit(owner, "/")
    press(card(owner, "Toy"), "Share")
    expect(owner.get_by_role("dialog")).to_contain_text(promise)
    press(owner, "Create read-only link")
    link = owner.get_by_role("dialog").locator("code").first.inner_text()
    reader.goto(link)
    expect(verdict(reader)).to_be_visible(timeout=A_RUN)
    found = verdict(reader).inner_text()

    study, (run,) = folder.study, run_jobs.runs_in(folder)
    folder.save(with_sampler(study, steps=10**7))
    workspace.run(folder)
    wait_until(lambda: run.progress.steps > 600, "the run to grow")
    Queue(settings.home()).cancel(run.path)
    trials = [with_rules(study, population_tolerance=each) for each in (0.05, 0.03, 0.000001)]
    for trial in [with_section(study, "units", population="VAP"), *trials]:
        folder.save(trial)
        visit(reader, link)
        expect(reader.get_by_text("The owner is trying other settings")).to_be_visible()
        assert verdict(reader).inner_text() == found
    go_to(reader, "Run")
    main = reader.get_by_test_id("stMain")
    expect(main).to_contain_text("5%")
    expect(main.locator("input, summary, .stButton")).to_have_count(0)

    go_to(reader, "Findings")
    tab(reader, "Downloads")
    with reader.expect_download():
        press(reader, "Download the replay bundle")
    addresses = [held_back(reader, f"Download the {what}") for what in ("report", "replay bundle")]
    press(owner, "Revoke link")
    assert [status(reader, address) for address in addresses] == [404, 404]
    press(reader, "Download the report")
    expect(reader.get_by_text("This study is not available")).to_be_visible()


def test_one_visitor_sees_nothing_of_another_without_the_private_link(new_visitor):
    check_privacy(new_visitor(), new_visitor())


@pytest.mark.usefixtures("workspace")
def test_what_a_reader_gets(page, new_visitor):
    check_sharing(page, new_visitor(), "works only on this computer")


def test_the_same_holds_behind_the_documented_proxy_with_caching_on(browser, tmp_path, monkeypatch):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("needs nginx and openssl")
    port = free_port()
    url = f"https://maps.localhost:{port}"
    server = Server(tmp_path / "home", DISTRICTLENS_URL=url)
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout x.key -out x.crt"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[1]
    site = site.replace("/etc/ssl/maps.example.org", "x").replace(":8501", f":{server.port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} http {"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + "proxy_cache_path cache keys_zone=all:1m; proxy_cache all; proxy_cache_valid 1h;"
        + site.replace("listen 443", f"listen 127.0.0.1:{port}")
        + "}"
    )
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"])
    try:
        wait_until((tmp_path / "pid").exists, "nginx", 10)
        with server, visiting(browser, url) as ann, visiting(browser, url) as bob:
            check_privacy(ann, bob)
            assert [c["secure"] for c in ann.context.cookies() if c["name"] == COOKIE] == [True]
            monkeypatch.setenv("DISTRICTLENS_HOME", str(server.home))
            bob.context.clear_cookies()
            visit(ann, "/")
            check_sharing(ann, bob, "Anyone who has the link")
    finally:
        proxy.kill()
        proxy.wait()


def test_a_private_link_does_not_silently_replace_a_workspace_in_use(page, workspace, new_visitor):
    store(workspace, "Mine")
    own, other = private_link(page), private_link(new_visitor())
    page.goto(other[:-1])
    expect(page.get_by_text("This link opens no workspace")).to_be_visible()
    page.goto(other)
    expect(page.locator("code")).to_have_text(own)
    press(page, "Switch workspace")
    assert private_link(page) == other


def test_a_shared_link_is_read_only_and_can_be_revoked(page, workspace, new_visitor):
    store(workspace, "Secret")
    store(workspace, "Public")
    visit(page, "/")
    press(card(page, "Public"), "Share")
    press(page, "Create read-only link")

    reader = new_visitor()
    link = page.get_by_role("dialog").locator("code").inner_text()
    visit(reader, link)
    expect(reader.get_by_text("Shared with you, read-only")).to_be_visible()
    expect(open_name(reader)).to_have_text("Public")
    press(reader, "Make my own copy")
    rename(reader, "Public", "Reader's copy")
    expect(reader.get_by_text("Secret")).to_have_count(0)
    assert [folder.study.name for folder in workspace.studies()] == ["Public", "Secret"]

    visit(reader, link)
    press(page, "Revoke link")
    go_to(reader, "Data")
    expect(reader.get_by_text("This study is not available")).to_be_visible()


def test_each_tab_keeps_its_study_through_refreshes_and_a_restart(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("DISTRICTLENS_HOME", str(tmp_path / "home"))
    with Server(tmp_path / "home") as server, visiting(browser, server.url) as first:
        workspace = Workspace.of(private_link(first).rpartition("/")[2])
        tabs = {"One": first, "Two": first.context.new_page()}
        for name, shown in tabs.items():
            store(workspace, name)
            visit(shown, "/")
        for name, shown in tabs.items():
            press(card(shown, name), "Open")
            go_to(shown, "Plans")
        first.reload()
        settle(first)
        expect(open_name(first)).to_have_text("One")
        server.stop()
        server.start()
        for name, shown in tabs.items():
            settle(shown)
            go_to(shown, "Start")
            expect(open_name(shown)).to_have_text(name)
            shown.reload()
            expect(open_name(shown)).to_have_text(name)


def test_the_back_button_returns_to_the_study_in_the_address(page, workspace):
    store(workspace, "One")
    store(workspace, "Two")
    visit(page, "/")
    press(card(page, "One"), "Open")
    expect(open_name(page)).to_have_text("One")
    go_to(page, "Data")
    page.go_back()
    settle(page)
    assert "/data" not in page.url
    page.go_back()
    page.go_back()
    expect(open_name(page)).to_have_text("Two")


def test_hostile_names_stay_text_through_rename_copy_and_delete(page, workspace):
    store(workspace)
    visit(page, "/")
    rename(page, "Squares", HOSTILE)
    expect(open_name(page)).to_have_text(HOSTILE)
    expect(open_name(page).locator("a, img, b, code")).to_have_count(0)
    choose(page, HOSTILE, "Copy")
    expect(card(page, f"Copy of {HOSTILE}")).to_be_visible()
    settle(page)
    choose(page, HOSTILE, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE)
    press(page, "Delete for good")
    assert [folder.study.name for folder in workspace.studies()] == [f"Copy of {HOSTILE}"]
    expect(card(page, HOSTILE)).to_have_count(0)


def test_damaged_and_newer_studies_are_reported_and_the_rest_open(page, workspace):
    store(workspace, "Sound")
    store(workspace).file.write_bytes(b"\0\0[units")
    store(workspace).file.write_text("format_version = 99")
    visit(page, "/")
    expect(page.get_by_text("is not a study file")).to_be_visible()
    expect(page.get_by_text("saved by a newer District Lens")).to_be_visible()
    go_to(page, "Plans")
    expect(page.get_by_text("Your other studies are not affected")).to_be_visible()
    go_to(page, "Start")
    press(card(page, "Sound"), "Open")
    expect(open_name(page)).to_have_text("Sound")


def test_a_wrong_upload_gets_one_message_and_stays_in_place(page):
    page.get_by_text("Open a study file or a replay bundle").click()
    text = study_text(small_study()).encode()
    upload(page, {"name": "mine.toml", "mimeType": "text/plain", "buffer": text})
    press(page, "Open these files")
    expect(page.get_by_role("alert")).to_contain_text("needs 1 more file: squares.geojson")
    expect(page.get_by_test_id("stFileChip")).to_have_count(1)


def test_an_address_that_was_not_set_up_says_so(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://other.localhost:{server.port}")
        expect(page.get_by_text("set DISTRICTLENS_URL")).to_be_visible()
