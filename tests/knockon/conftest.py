"""A real Dask scheduler and two workers, each in its own process, on loopback."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

import pytest


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@pytest.fixture
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"]
    worker = ["worker", "--nthreads=1", "--no-nanny", f"--local-directory={folder}"]
    impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}  # how long a killed worker is waited for
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *common], cwd=folder, env=os.environ | impatient)
        for role in (["scheduler", "--port=0"], worker, worker)
    ]
    try:
        while not (file.exists() and file.read_text().rstrip().endswith("\n}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()
