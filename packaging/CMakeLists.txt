include(CMakePackageConfigHelpers)

install(TARGETS whittle whittle_static EXPORT whittle-targets
  RUNTIME DESTINATION bin ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
if(TARGET whittle_shared)
  install(TARGETS whittle_shared EXPORT whittle-targets
    RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib
    INCLUDES DESTINATION include)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
foreach(program IN ITEMS whittle-check whittle-khronos whittle-sil)
  if(TARGET ${program})
    install(TARGETS ${program} DESTINATION bin)
  endif()
endforeach()
if(TARGET whittle-sil)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/swift/WhittleLint DESTINATION share/whittle)
endif()

# lib/whittle holds what must not shadow the system's own SPIRV-Tools.
if(TARGET whittle-llvm)
  install(TARGETS whittle-llvm DESTINATION lib/whittle)
endif()
if(TARGET whittle_spirv_tools)
  set_target_properties(whittle-khronos PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/whittle")
  install(IMPORTED_RUNTIME_ARTIFACTS whittle_spirv_tools DESTINATION lib/whittle)
  # A preloaded library enters every child of a build, also those that know no SPIRV-Tools.
  set_target_properties(whittle_compat PROPERTIES INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS whittle_compat DESTINATION lib/whittle/compat)
  foreach(name IN ITEMS spirv-link spirv-opt spirv-val)
    file(CREATE_LINK ../../../bin/whittle ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION lib/whittle/compat)
  endforeach()
endif()

write_basic_package_version_file(whittle-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT whittle-targets NAMESPACE whittle:: DESTINATION lib/cmake/whittle)
install(FILES whittle-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/whittle-config-version.cmake
  ${PROJECT_SOURCE_DIR}/cmake/WhittleOptimizeShaders.cmake DESTINATION lib/cmake/whittle)
get_property(runtime_flags TARGET whittle_static PROPERTY WHITTLE_RUNTIME)
list(TRANSFORM runtime_flags PREPEND -l)
list(JOIN runtime_flags " " runtime_flags)
configure_file(whittle.pc.in whittle.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/whittle.pc DESTINATION lib/pkgconfig)

# The manual page lists what the program prints, so the program must run here.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(UNIX AND Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT whittle.1
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual.py $<TARGET_FILE:whittle>
            ${CMAKE_CURRENT_SOURCE_DIR}/whittle.1.in whittle.1
    DEPENDS whittle manual.py whittle.1.in
    VERBATIM)
  add_custom_target(whittle_manual ALL DEPENDS whittle.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/whittle.1 DESTINATION share/man/man1)
endif()
if(UNIX)
  install(FILES completions/whittle.bash DESTINATION share/bash-completion/completions
    RENAME whittle)
  install(FILES completions/whittle.fish DESTINATION share/fish/vendor_completions.d)
  install(FILES completions/whittle.zsh DESTINATION share/zsh/vendor-completions RENAME _whittle)
endif()
install(FILES NOTICE ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  DESTINATION share/doc/whittle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/whittle)

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
string(REPLACE darwin macos system ${system})
string(REPLACE AMD64 x86_64 processor "${CMAKE_SYSTEM_PROCESSOR}")
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(WHITTLE_EXTRAS)
  set(CPACK_GENERATOR TGZ DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/dist)
set(CPACK_PACKAGE_FILE_NAME whittle-${PROJECT_VERSION}-${system}-${processor})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "optimizer for SPIR-V shaders, Swift SIL and LLVM IR")
set(CPACK_PACKAGE_DESCRIPTION "It takes the flags of spirv-opt, and works on whole folders.")
set(CPACK_PACKAGE_CONTACT "The whittle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libfmt9, libstdc++6 (>= 12)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, mesa-vulkan-drivers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
include(CPack)
