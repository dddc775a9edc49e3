"""`python3 -m groestl_lab COMMAND`, for a package that pip has installed without the lab's own program."""

import shutil
import sys

from . import launch

COMMANDS = ("audit", "compare", "explain", "export", "prove", "report", "synthesize")

if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
    asked = sys.argv[1:] in (["--help"], ["-h"])
    print(f"Usage: python3 -m groestl_lab {'|'.join(COMMANDS)} [OPTION...]", file=sys.stdout if asked else sys.stderr)
    sys.exit(0 if asked else 2)
launch.run(sys.argv[1], shutil.which("groestl-lab") or "groestl-lab", sys.argv[2:])
