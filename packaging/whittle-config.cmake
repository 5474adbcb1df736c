include("${CMAKE_CURRENT_LIST_DIR}/whittle-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/WhittleOptimizeShaders.cmake")
