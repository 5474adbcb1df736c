add_library(whittle_support STATIC file.cpp process.cpp temporary_folder.cpp whole_write.cpp)
target_include_directories(whittle_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(whittle_support PUBLIC Boost::headers)
