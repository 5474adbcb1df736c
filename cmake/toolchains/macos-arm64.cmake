# PyPI's ziglang, which brings Clang, a linker for Mach-O and the headers of macOS. Its program
# python-zig must be on the PATH.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER python-zig c++ -target aarch64-macos.11.0)
set(CMAKE_AR python-zig CACHE FILEPATH "")
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/zig-rules.cmake)
# Zig adds debug information unless it is told not to, and has no tool that strips it.
set(CMAKE_CXX_FLAGS_INIT -g0)
set(CMAKE_STRIP "" CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
