"""Generates C programs that try to mislead an analysis of the values in struct fields.

A program is a few independent scenarios. Each has a struct type, whose fields start with one or two
constants, two objects of that type, and a few hazards. A hazard brings a value that occurs nowhere
else into a field, and checks the field. So an analysis that overlooks one flow folds a check
wrongly, and the scenario's checksum changes. Addresses and padding never reach a checksum.
"""

from llvm_structgen.program import OUTSIDE, generate

__all__ = ["OUTSIDE", "generate"]
