"""Seeded GLSL compute and fragment shaders whose results are fully defined for any finite inputs.

Variables are written before they are read, indices and shifts are masked, divisors are not zero,
loops are counted, and invocations touch each other's memory only between barriers or with atomics
that commute. Float arithmetic is exact: every expression tracks how many bits its value needs.
"""

from shadergen.context import Profile
from shadergen.program import Shader, generate, profile_of

__all__ = ["Profile", "Shader", "generate", "profile_of"]
