"""Free-threaded Python turns its GIL back on for any module that does not say it can do without."""

import subprocess
import sys
import sysconfig

import pytest
from oracles import ROOT


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="it has the GIL")
def test_importing_the_kernels_leaves_the_gil_off(tmp_path):
    kernels = [f"vcfast._kernels.{path.stem}" for path in ROOT.glob("src/*.pyx")]
    code = f"import sys, {', '.join(kernels)}; sys.exit(sys._is_gil_enabled())"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
