"""The studies: each chooses curves to measure, and reports what they show.

`__init__.pyi` lists the studies. The command line runs each of them in a run folder.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
