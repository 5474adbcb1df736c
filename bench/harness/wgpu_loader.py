"""Loads SPIR-V modules into wgpu, which parses and validates them with naga.

usage: python wgpu_loader.py MODULE...

Prints `ready`, then one line for each module: nothing if it loads, and otherwise the reason. This
is a program of its own because a panic in naga ends the process.
"""

import sys
from pathlib import Path

import wgpu

# The adapter offers these, but wgpu refuses a device that asks for them.
_EXPERIMENTAL = {"ray-query", "cooperative-matrix"}


def main() -> None:
    adapter = wgpu.gpu.request_adapter_sync()
    device = adapter.request_device_sync(required_features=adapter.features - _EXPERIMENTAL)
    print("ready", flush=True)
    for name in sys.argv[1:]:
        try:
            device.create_shader_module(code=Path(name).read_bytes())
            print(flush=True)
        except wgpu.GPUError as error:
            print(
                " ".join(str(error).rpartition("wgpuDeviceCreateShaderModule")[2].split()),
                flush=True,
            )


if __name__ == "__main__":
    main()
