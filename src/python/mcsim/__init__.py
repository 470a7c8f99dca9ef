"""Monte Carlo photon transport in voxel volumes, on OpenCL devices.

`simulate` runs an input in the JSON form, and `load` reads a result file. `run`, `mcxlab`, `gpuinfo`,
`version` and the functions of detected photons follow pmcx, so `import mcsim as pmcx` runs its scripts.
"""

from . import utils
from ._core import VERSION as __version__
from ._detected import cwdref, detphoton, dettime, dettpsf, detweight, getdistance, meanpath, meanscat
from ._devices import close_devices, gpuinfo
from ._job import SimulationWarning
from ._pmcx import mcxlab, run, version
from ._result import Result, load
from ._reweight import Reweighted
from ._simulate import simulate

__all__ = [
    "Result",
    "Reweighted",
    "SimulationWarning",
    "__version__",
    "close_devices",
    "cwdref",
    "detphoton",
    "dettime",
    "dettpsf",
    "detweight",
    "getdistance",
    "gpuinfo",
    "load",
    "mcxlab",
    "meanpath",
    "meanscat",
    "run",
    "simulate",
    "utils",
    "version",
]
