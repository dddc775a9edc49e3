"""The commands of groestl-lab that are written in Python. Any release of Python can read this file."""

import os
import sys

if sys.version_info[:2] < (3, 10):  # noqa: UP036
    sys.exit("groestl-lab: this command needs Python 3.10 or later, and python3 is " + sys.version.split()[0])

# In a checkout, the maintainers' tools still answer to their first names, such as `python3 -m groestl_lab.estimate`.
__path__.append(os.path.join(__path__[0], os.pardir, "maintain", "first_names"))  # noqa: PTH118
