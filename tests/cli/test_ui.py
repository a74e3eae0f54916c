"""One real MLflow server on loopback, as the UI in a browser and as a team's server."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import evogram
from evogram.experiments.report import compare
from evogram.tracking.record import MemoryRecorder
from evogram.tracking.store import Store

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class Served(NamedTuple):
    link: str
    grammar: str
    process: psutil.Process


def record(seed):
    recorder = MemoryRecorder()
    evogram.learn("anbn", seed=seed, generations=2, workers=1, recorder=recorder)
    return recorder.record


@pytest.fixture(scope="module")
def served(empty_store, tmp_path_factory):
    runs = shutil.copytree(empty_store, tmp_path_factory.mktemp("ui") / "runs")
    store = Store(runs)
    store.write(first := record(0))
    store.write(record(1))
    first_rule = first["closing"]["previews"]["grammar.txt"].splitlines()[0]
    command = [sys.executable, "-m", "evogram", "ui", "--port", "0", "--runs", runs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            family = psutil.Process(process.pid).children(recursive=True)
            yield Served(link, first_rule, psutil.Process(process.pid))
        finally:
            process.terminate()
    assert process.returncode == 0
    alive = psutil.wait_procs(family, timeout=3)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_the_server_listens_on_loopback_only(served):
    sockets = [s for p in served.process.children(recursive=True) for s in p.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_the_link_shows_f1_then_a_report_and_other_pages_show_runs(served, page):
    page.goto(served.link)
    expect(page.get_by_text("test_f1").first).to_be_in_viewport(timeout=120_000)
    expect(page.get_by_role("link", name="anbn seed=1").first).to_be_visible()
    page.get_by_role("link", name="anbn seed=0").first.click()
    expect(page.get_by_text(served.grammar).first).to_be_attached(timeout=120_000)
    page.goto(served.link.partition("/#")[0] + "/#/experiments")
    page.get_by_role("link", name="grammars").first.click()
    expect(page.get_by_role("link", name="anbn seed=1").first).to_be_visible(timeout=120_000)


def test_the_tracking_uri_selects_a_team_server(served, command, monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server := served.link.partition("/#")[0])
    store = Store(tmp_path)
    whole = record(2)
    whole["opening"]["experiment"] = "team"
    whole["closing"]["previews"]["mistakes.txt"] = "wrongly rejected: 'a secret'"
    run_id = store.write(whole)
    assert "secret" not in str(store.find(run_id).data.tags)
    assert "mistakes.txt" not in [a.path for a in store.client.list_artifacts(run_id)]
    fetched = Path(store.client.download_artifacts(run_id, "grammar.json", tmp_path))
    assert fetched.read_text() == whole["closing"]["files"]["grammar.json"]
    (row,) = compare("team", runs=tmp_path, track=False).table.rows
    assert [run.run_id for run in row.runs] == [run_id]
    assert command("ui", "team").out.startswith(f"{server}/#/experiments/")
    assert f"/runs/{run_id}?" in command("ui", "--run", run_id).out
    assert not list(tmp_path.rglob("mlflow.db")) and not (tmp_path / "artifacts").exists()
