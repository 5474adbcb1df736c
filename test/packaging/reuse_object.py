"""A compiler launcher that spares a fetched whittle the compiling that this build has done.

    reuse_object.py SOURCE_FOLDER BUILD_FOLDER COMPILER ARGUMENT...

The fetched sources are a copy of SOURCE_FOLDER. So a command that equals one of BUILD_FOLDER's,
apart from these two folders, makes the same object. Any other command is run.
"""

import json
import os
import sys

source, build, *command = sys.argv[1:]
fetched = f"{os.getcwd()}/_deps/whittle-"

# The list of commands leaves out the flags for the dependency file.
first = command.index("-MD")
line = " ".join(command[:first] + command[first + len(["-MD", "-MT", "TARGET", "-MF", "FILE"]) :])
line = line.replace(fetched + "src", source).replace(fetched + "build", build)
line = line.replace("_deps/whittle-build/", "")

with open(f"{build}/compile_commands.json") as file:
    commands = [" ".join(entry["command"].split()) for entry in json.load(file)]
known = {text.replace('\\"', '"') for text in commands}

output = command[command.index("-o") + 1]
twin = f"{build}/{output.removeprefix('_deps/whittle-build/')}"
if line in known and os.path.exists(twin):
    os.symlink(twin, output)
else:
    os.execv(command[0], command)
