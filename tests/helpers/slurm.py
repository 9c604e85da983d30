"""A private Slurm cluster of one node, on loopback."""

import socket
import subprocess
from contextlib import ExitStack, contextmanager

from helpers.waiting import wait_until


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def cluster(folder, environment):
    """Run the daemons, with SLURM_CONF set in `environment` meanwhile."""
    host = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "AuthInfo": f"socket={folder}/munge.sock",
        "SlurmUser": "root",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
        "MaxArraySize": 4,
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000",
        "PartitionName": "all Nodes=ALL Default=YES State=UP",
    }
    (folder / "slurm.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    subprocess.run(["mungekey", f"--keyfile={folder}/munge.key"], check=True)
    files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
    with ExitStack() as stack:

        def start(*command):
            log = stack.enter_context(open(folder / f"{command[0]}.log", "w"))
            stack.callback(stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log)).terminate)

        environment["SLURM_CONF"] = str(folder / "slurm.conf")
        stack.callback(environment.pop, "SLURM_CONF")
        start("munged", "--foreground", "--force", *(f"--{name}={folder}/munge.{end}" for name, end in files.items()))
        wait_until((folder / "munge.sock").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: subprocess.run(["sinfo", "-ho", "%t"], capture_output=True).stdout.strip() == b"idle")
        yield
