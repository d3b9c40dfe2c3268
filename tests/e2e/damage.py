#!/usr/bin/python3
"""damage.py ROUNDS [FIRST_SEED]: damage copies of the runs in ./iops-runs at random, and read each
with every command. They may refuse, but neither they nor a plugin may crash or hang."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

VALUES = [None, True, 0, -1, 3, 1e300, -1e300, 2**63 - 1, "", "%s/../x", "closed", [], [None], [[1]], [{}], {}, {"a": {}}]
CELLS = ["", "-1", "0", "1e300", "-1e300", "nan", "x", '"', "9" * 30, "\0"]
COMMANDS = [["show"], ["show", "--json"], ["find"], ["report"], ["export", "--format=csv"],
            ["export", "--format=trace"], ["export", "--format=extrap"], ["compare", "iops-runs/run_001"]]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def damage(path, generator):
    if path.suffix == ".csv":
        cells = re.split(r"([,\n])", path.read_text())
        for _ in range(5):
            cells[generator.randrange(0, len(cells), 2)] = generator.choice(CELLS)
        path.write_text("".join(cells))
        return
    record = json.loads(path.read_text())
    spots = list(places(record))
    for parent, key in generator.sample(spots, len(spots) // 40 + 1):
        parent[key] = generator.choice(VALUES)
    path.write_text(json.dumps(record))


def survives(seed):
    generator = random.Random(seed)
    shutil.rmtree("damaged", ignore_errors=True)
    shutil.copytree(f"iops-runs/run_00{seed % 2 + 1}", "damaged")
    for path in generator.sample(sorted(Path("damaged").rglob("__iops_*.json")) + sorted(Path("damaged").rglob("__iops_*.csv")), 3):
        damage(path, generator)
    for command in COMMANDS:
        done = subprocess.run(["timeout", "60", "iops", *command, "damaged"], capture_output=True, text=True, errors="replace")
        crash = re.search(r".{0,200}(CRITICAL|SIGSEGV|SIGABRT|SIGTRAP|SIGFPE|SIGBUS|did not answer).{0,200}", done.stdout + done.stderr)
        if done.returncode not in (0, 1, 2) or crash:
            print(f"seed {seed}: iops {' '.join(command)}: status {done.returncode}: {crash and crash[0]}")
            return False
    return True


first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
sys.exit(not all([survives(seed) for seed in range(first, first + int(sys.argv[1]))]))
