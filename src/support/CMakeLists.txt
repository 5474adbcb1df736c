add_library(whittle_support OBJECT decimal.cpp)
