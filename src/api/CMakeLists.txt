add_library(whittle_api STATIC admission.cpp arguments.cpp assembly_map.cpp link.cpp observer.cpp
                               pass_through.cpp request.cpp run.cpp time_report.cpp validation.cpp)
target_link_libraries(whittle_api PUBLIC whittle_spirv)

add_library(whittle_library SHARED c_interface.cpp)
add_library(whittle::library ALIAS whittle_library)
set_target_properties(whittle_library PROPERTIES
  OUTPUT_NAME whittle EXPORT_NAME library VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_definitions(whittle_library PRIVATE WHITTLE_VERSION="${PROJECT_VERSION}")
target_include_directories(whittle_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(whittle_library PRIVATE whittle_api)
target_link_options(whittle_library PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
