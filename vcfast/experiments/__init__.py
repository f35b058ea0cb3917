"""The studies: each says which curves to measure, and what was found in them.

`__init__.pyi` lists them. The commands of the same names run them in a folder.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
