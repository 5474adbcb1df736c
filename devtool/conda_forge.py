"""Installs conda-forge packages into a prefix. Runs in the virtual environment, for py-rattler."""

import argparse
import asyncio
import os

import rattler

_CHANNELS = ["conda-forge"]


async def _install(prefix: str, specs: list[str], with_dependencies: bool) -> None:
    gateway = rattler.Gateway()
    if with_dependencies:
        system = rattler.VirtualPackage.detect()
        records = await rattler.solve(_CHANNELS, specs, gateway, virtual_packages=system)
    else:
        records = [await _newest(gateway, spec) for spec in specs]
    await rattler.install(records, prefix, show_progress=False)


async def _newest(gateway: rattler.Gateway, spec: str) -> rattler.RepoDataRecord:
    found = await gateway.query(_CHANNELS, [rattler.Subdir.current()], [spec], recursive=False)
    records = [record for source in found for record in source]
    if not records:
        raise SystemExit(f"conda-forge has no {spec} for this machine")
    return max(records, key=lambda record: (record.version, record.build_number))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("prefix")
    parser.add_argument("specs", nargs="+")
    options = parser.parse_args()
    asyncio.run(_install(options.prefix, options.specs, not options.no_deps))
    # The library's worker threads can abort the interpreter while it shuts down.
    os._exit(0)
