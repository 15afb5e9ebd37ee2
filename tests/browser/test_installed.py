"""The product as users get it: installed from a wheel, a git URL or an editable checkout."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from districtlens.processes import is_held
from districtlens.server.queue import Queue
from districtlens.study.file import write_study
from tests.browser.driving import ROOT, Server, expect, go_to, press, visiting, wait_until
from tests.small_study import precincts, small_study

NOT_SHIPPED = {
    ".ci", ".gitignore", "CHANGELOG.md", "LICENSE", "README.md", "districtlens.py", "docs",
    "pyproject.toml", "requirements.txt", "tests",
}  # fmt: skip
SCRIPT = """
import sys, districtlens
results = districtlens.{}
results.maps.districts().save("map.html")
assert not {{"streamlit", "engine", "pages", "app"}} & set(sys.modules)
print(results.plans.shape[1], districtlens.__file__)
"""
PIP = (sys.executable, "-m", "pip", "--quiet")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the checkout as it stands, with files not yet committed."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs a git checkout")
    tops = run("git", "ls-tree", "--name-only", "HEAD", cwd=ROOT).splitlines()
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", *tops, cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (["init"], ["add", "."], [*settings, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_product_and_no_other(source, wheel):
    names = run("git", "ls-files", cwd=source).splitlines()
    shipped = (name for name in names if name.split("/")[0] not in NOT_SHIPPED)
    wanted = {f"districtlens/{name.removeprefix('engine/')}" for name in shipped}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_every_import_is_a_declared_dependency():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    lines = [*(ROOT / "requirements.txt").read_text().split(), *extras["dask"], *extras["ben"]]
    declared = {name for line in lines for name in re.findall(r"[a-z][\w-]+", line)}
    imported = set()
    for path in [*ROOT.glob("*.py"), *ROOT.glob("engine/**/*.py"), *ROOT.glob("pages/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
                imported |= {module.partition(".")[0] for module in modules}
    providers = packages_distributions()
    assert not [
        module
        for module in imported - {"districtlens", *sys.stdlib_module_names}
        if not declared & {name.lower().replace("_", "-") for name in providers[module]}
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("origin", "with_example"),
    [
        ("wheel", False),
        ("editable", False),
        pytest.param("git", True, marks=pytest.mark.long),  # it must compile every kernel afresh
    ],
)
def test_the_library_the_command_and_the_app_work_once_installed(
    origin, with_example, source, wheel, browser, tmp_path, monkeypatch
):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK")  # the kernels as users get them
    # The new environment borrows this one's dependencies, which would take minutes to fetch again.
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=paths["scripts"])
    target = {"wheel": [wheel], "git": [f"git+{source.as_uri()}"], "editable": ["-e", source]}
    run(
        python,
        *PIP[1:],
        "install",
        "--no-deps",
        "--ignore-installed",
        *target[origin],
        cwd=tmp_path,
    )
    command = shutil.which("districtlens", path=paths["scripts"])

    (tmp_path / "squares.geojson").write_bytes(precincts())
    write_study(small_study().replace(sampler={"steps": 20}), tmp_path / "study.toml")
    for own in ("engine.py", "app.py", "cli.py", "pages/__init__.py"):
        (tmp_path / own).parent.mkdir(exist_ok=True)
        (tmp_path / own).write_text("raise SystemExit('a file of the user was imported')")
    assert json.loads(run(command, "check", "study.toml", "--json", cwd=tmp_path))["units"] == 16

    start, folder = (command, "--no-browser", "--port"), tmp_path
    if origin == "editable":
        streamlit = (python, "-m", "streamlit", "run", "app.py", "--server.headless=true")
        start, folder = (*streamlit, "--server.port"), source
    server = Server(tmp_path / "home", start, cwd=folder)
    with server, visiting(browser, server.url) as page:
        button = page.get_by_role("button", name="Try the example")
        expect(button).to_have_css("color", "rgb(31, 42, 51)")  # our config was read
        wait_until(lambda: is_held(Queue(server.home).worker_lock), "the worker")
        if with_example:
            button.click()
            expect(page.get_by_text("is an extreme outlier").first).to_be_visible(timeout=300_000)
        else:
            press(page, "Upload your files")
            go_to(page, "Methods")

    # A run compiles its kernels afresh for each place that they are installed in. Once is enough.
    shutil.copytree(ROOT / "tests/runs/stored/format-1", tmp_path / "stored")
    (stored,) = tmp_path.glob("stored/runs/*")
    call = "run('study.toml')" if origin == "wheel" else f"open_run({str(stored)!r})"
    (tmp_path / "script.py").write_text(SCRIPT.format(call))
    units, where = run(python, "script.py", cwd=tmp_path).split(maxsplit=1)
    assert int(units) == (16 if origin == "wheel" else 144)
    assert where.startswith(str(source if origin == "editable" else environment))
