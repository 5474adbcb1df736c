# Zig's archiver is a subcommand, which CMAKE_AR cannot hold.
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "python-zig ar --format=darwin qcs <TARGET> <OBJECTS>")
