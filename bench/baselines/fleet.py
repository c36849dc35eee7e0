"""Runs commands on many hosts with asyncssh, Nornir or Ansible. Each line of input is a job; the answer is its milliseconds.

All three check host keys, log in with a password, and send the commands to each host in order on one connection.
The time to log out is not counted, because Nocturne keeps its sessions.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import asyncssh
from nornir.core import Nornir
from nornir.core.inventory import ConnectionOptions, Host, Hosts, Inventory
from nornir.core.plugins.connections import ConnectionPluginRegister
from nornir.plugins.runners import ThreadedRunner
from nornir_netmiko import netmiko_send_command

ADDRESS = "127.0.0.1"
# Ansible starts processes for each task on each host, so more forks only add load on a small machine.
FORKS = 50


def host_key(job: dict) -> asyncssh.SSHKey:
    return asyncssh.import_private_key(job["hostKey"]).convert_to_public()


def write_known_hosts(job: dict, name: str) -> str:
    path = Path.home() / name
    key = host_key(job).export_public_key().decode().strip()
    path.write_text("".join(f"[{ADDRESS}]:{port} {key}\n" for port in job["ports"]))
    return str(path)


async def survey(job: dict) -> float:
    places = asyncio.Semaphore(job["concurrency"])
    options = asyncssh.SSHClientConnectionOptions(
        username=job["username"],
        password=job["password"],
        known_hosts=([host_key(job)], [], []),
        client_keys=None,
        config=None,
    )

    async def ask(port: int) -> None:
        async with places:
            connection = await connections.enter_async_context(
                asyncssh.connect(ADDRESS, port, options=options, config=None)
            )
            for command in job["commands"]:
                assert "The answer" in (await connection.run(command, check=True)).stdout

    async with AsyncExitStack() as connections:
        began = time.perf_counter()
        await asyncio.gather(*(ask(port) for port in job["ports"]))
        return time.perf_counter() - began


def with_nornir(job: dict) -> float:
    """One thread for each host."""
    ConnectionPluginRegister.auto_register()
    hosts = Hosts()
    for port in job["ports"]:
        # paramiko parses the whole file for each connection, so each host gets a file with only its own key.
        keys = write_known_hosts({**job, "ports": [port]}, f"known_host_{port}")
        extras = {"ssh_strict": True, "alt_host_keys": True, "alt_key_file": keys, "conn_timeout": 60}
        hosts[str(port)] = Host(
            str(port),
            hostname=ADDRESS,
            port=port,
            username=job["username"],
            password=job["password"],
            platform="linux",
            connection_options={"netmiko": ConnectionOptions(extras=extras)},
        )

    def ask(task) -> None:
        for command in job["commands"]:
            assert "The answer" in task.run(netmiko_send_command, command_string=command).result

    with Nornir(Inventory(hosts), runner=ThreadedRunner(job["concurrency"])) as nornir:
        began = time.perf_counter()
        nornir.run(ask, raise_on_error=True)
        return time.perf_counter() - began


def with_ansible(job: dict) -> float:
    """The raw module, which copies nothing to the host, with no facts, the free strategy and shared connections."""
    inventory = {
        "all": {
            "hosts": {f"host{port}": {"ansible_port": port} for port in job["ports"]},
            "vars": {"ansible_host": ADDRESS, "ansible_user": job["username"], "ansible_password": job["password"]},
        }
    }
    tasks = [{"raw": command} for command in job["commands"]]
    play = {"hosts": "all", "gather_facts": False, "strategy": "free", "tasks": tasks}
    (Path.home() / "inventory.json").write_text(json.dumps(inventory))
    (Path.home() / "play.json").write_text(json.dumps([play]))
    keys = write_known_hosts(job, "known_hosts")
    settings = {
        "ANSIBLE_FORKS": str(FORKS),
        "ANSIBLE_TIMEOUT": "60",
        "ANSIBLE_SSH_USETTY": "false",
        "ANSIBLE_SSH_ARGS": "-F none -o ControlMaster=auto -o ControlPersist=60s -o PreferredAuthentications=password"
        f" -o UserKnownHostsFile={keys}",
    }
    began = time.perf_counter()
    ran = subprocess.run(
        ["ansible-playbook", "--inventory", "inventory.json", "play.json"],
        cwd=Path.home(),
        env={**os.environ, **settings},
        input="",
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout[:2000] + ran.stderr[:2000]
    return time.perf_counter() - began


TOOLS = {"asyncssh": lambda job: asyncio.run(survey(job)), "nornir": with_nornir, "ansible": with_ansible}

for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps(1000 * TOOLS[asked["tool"]](asked)), flush=True)
