# Only pip builds this folder, through scikit-build-core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS native.cpp)
target_link_libraries(_native PRIVATE whittle::static)

install(TARGETS _native LIBRARY DESTINATION whittle)
# The command is the program itself: starting Python would take longer than optimizing a shader.
install(TARGETS whittle RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
