"""How long `toxcls score` takes for one text, beside a Python that only imports NumPy.

python -m benchmarks.speed.start
"""

import compileall
import subprocess
import sys
from functools import partial

import toxcls
from benchmarks.common import print_table, processor, race

SCORE = "-m", "toxcls", "score", "--text", "Hello."
COMMANDS = {
    "`import numpy`": ("-c", "import numpy"),
    "`toxcls score --scorer etox --lang en`": (*SCORE, "--scorer", "etox", "--lang", "en"),
    "`toxcls score`": SCORE,
}

if __name__ == "__main__":
    print(processor(), "\n")
    compileall.compile_dir(toxcls.__path__[0], quiet=1)  # as an install does
    run = partial(subprocess.run, check=True, capture_output=True)
    times = race({name: partial(run, [sys.executable, *line]) for name, line in COMMANDS.items()}, rounds=15)
    rows = [[name, f"{each * 1000:.0f}", f"{each / min(times.values()):.2f}"] for name, each in times.items()]
    print_table(["Command", "ms", "÷ NumPy's"], rows)
