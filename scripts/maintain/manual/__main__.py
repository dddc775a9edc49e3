"""Brings the manual's tables, its picture and the man page up to date."""

import argparse
import sys
from pathlib import Path

from groestl_lab.tools import ROOT, LabError

from . import COMMAND, write

parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
built = [path for path in (ROOT / "build/groestl-lab", ROOT / "build/native/groestl-lab") if path.exists()]
newest = max(built, key=lambda path: path.stat().st_mtime, default=ROOT / "build/groestl-lab")
parser.add_argument("--lab", type=Path, default=newest, help="whose --help to read (default: the newest in build/)")
try:
    write(ROOT, parser.parse_args().lab)
except (LabError, OSError) as failure:
    sys.exit(f"manual: {failure}")
