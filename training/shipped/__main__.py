"""python -m newsieve.training.shipped DATA WORK [OUT]: rebuild both shipped bundles."""

import logging
import sys
from pathlib import Path

from newsieve.models.bundle import SHIPPED
from newsieve.training.shipped.build import Build

if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
logging.basicConfig(format="%(message)s")
logging.getLogger("newsieve").setLevel(logging.INFO)
data, work, out = map(Path, [*sys.argv[1:], str(SHIPPED)][:3])
build = Build(data, work)
build.write_compact(out / "compact")
build.write_full(out / "full")
