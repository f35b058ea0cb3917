"""Find the split under which a table's test rows are as new as the rows to come.

Asking only whether a learner does worse under some split fails, since it does so on half of all
ordinary tables. So a column or an order must first show that it is a *candidate*, and a small
forest, the *probe*, then measures whether it matters. The thresholds were set on the tuning tables
of benchmarks/splits.py.
"""

from vcfast.leakage.candidates import Candidate, Column
from vcfast.leakage.choice import Choice, choose

__all__ = ["Candidate", "Choice", "Column", "choose"]
