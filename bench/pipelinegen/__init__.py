"""Seeded GLSL graphics pipelines whose images are fully defined for any finite inputs.

Only integers decide branches and indices, and none comes from a float. Floats stay small and pass
only through continuous operations, so rounding and interpolation move them by far less than the
checker's tolerance. No stage reads a component that the previous one did not write.
"""

from pipelinegen.stages import Pipeline, generate

__all__ = ["Pipeline", "generate"]
