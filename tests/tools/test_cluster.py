import csv
import io
import json
import os
import subprocess
import sys
import time

import pytest

import askwhy

RULES = 'ask n: integer "n" goal double rule r: then double = 2 * n'


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, started as a user starts them."""
    started = []

    def start(*args):
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    def address():
        try:
            return json.loads((tmp_path / "scheduler.json").read_text())["address"]
        except (OSError, ValueError):
            assert started[0].poll() is None
            return None

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        while not address():
            time.sleep(0.05)
        for _ in range(2):
            start("worker", address(), "--nthreads", "2", "--no-nanny", "--local-directory", ".")
        yield address(), started
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.full
def test_a_killed_worker_loses_no_row_and_repeats_none_and_a_killed_scheduler_is_an_error(cluster, tmp_path):
    from distributed import Client

    address, (scheduler, *workers) = cluster
    count = 60_000
    (tmp_path / "a.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(count)))
    killed_at = []
    with Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=120)
        process_ids = watcher.run(os.getpid)

        def kill_a_busy_worker(done, total):
            holding = watcher.has_what()
            tasks = watcher.processing()
            busy = [worker for worker in process_ids if tasks.get(worker) or len(holding.get(worker, ())) > 1]
            if done and busy and not killed_at:
                next(worker for worker in workers if worker.pid == process_ids[busy[0]]).kill()
                killed_at.append(done)

        output = io.StringIO()
        askwhy.batch(askwhy.parse(RULES), tmp_path / "a.csv", output, cluster=address, progress=kill_a_busy_worker)
        assert len(watcher.nthreads()) == 1
    assert 0 < killed_at[0] < count
    rows = csv.DictReader(io.StringIO(output.getvalue()))
    assert [(row["n"], row["double"]) for row in rows] == [(str(n), str(2 * n)) for n in range(count)]

    with pytest.raises(askwhy.Error, match="the results stop short"):
        askwhy.batch(
            askwhy.parse(RULES), tmp_path / "a.csv", output, cluster=address, progress=lambda *_: scheduler.kill()
        )


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    (tmp_path / "a.csv").write_text("n\n1\n")
    (tmp_path / "out.csv").write_text("earlier results")
    with pytest.raises(askwhy.Error, match=r"\[cluster\]"):
        askwhy.batch(askwhy.parse(RULES), tmp_path / "a.csv", tmp_path / "out.csv", cluster="tcp://127.0.0.1:0")
    assert (tmp_path / "out.csv").read_text() == "earlier results"


@pytest.mark.full
def test_a_batch_ends_when_every_worker_is_gone(cluster, tmp_path, monkeypatch):
    address, (_, *workers) = cluster
    (tmp_path / "a.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(60_000)))

    def kill_the_workers(done, total):
        monkeypatch.setattr("askwhy.workbench.cluster._WORKER_WAIT_SECONDS", 1)
        for worker in workers:
            worker.kill()

    with pytest.raises(askwhy.Error, match="workers are all gone"):
        askwhy.batch(
            askwhy.parse(RULES), tmp_path / "a.csv", tmp_path / "out.csv", cluster=address, progress=kill_the_workers
        )
    (partial,) = tmp_path.glob("out.csv*")
    assert partial.suffix == ".partial" and partial.read_text().splitlines()[1].startswith("0,0,")
