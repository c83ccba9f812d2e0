"""The start-up hook. `collect` puts this folder first on PYTHONPATH, so every process of a benchmark imports it."""

import _imp
import _thread
import os
import sys

FOLDER = os.path.dirname(__file__)


def load_watcher(path: str) -> None:
    """Loads the extension that counts by function."""
    try:
        _imp.create_dynamic(sys.modules["_frozen_importlib"].ModuleSpec("pystats_watcher", None, origin=path))
    except ImportError:
        pass


if os.environ.get("PYSTATS_LAUNCH_VERSION") != sys.version:
    # The benchmark has started another Python, whose bytecode must stay out of our cache.
    sys.pycache_prefix = None
elif getattr(_thread, "_is_main_interpreter", lambda: True)():
    if "PYSTATS_WATCHER" in os.environ:
        load_watcher(os.environ["PYSTATS_WATCHER"])
    getattr(sys, "_stats_off", lambda: None)()
    import _pystats_children
    import _pystats_process

    _pystats_process.install()
    _pystats_children.install(FOLDER)
    if _pystats_process.counts_everything:
        getattr(sys, "_stats_on", lambda: None)()

# Hand over to the program's own sitecustomize. If it has none, `site` expects the ImportError.
sys.path.remove(FOLDER)
sys.path_importer_cache.pop(FOLDER, None)
del sys.modules["sitecustomize"]
__import__("sitecustomize")
