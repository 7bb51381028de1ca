# The runtime's tables are global, so its tests have a program of their own.
file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
add_executable(runtime-tests ${tests})
target_include_directories(runtime-tests PRIVATE "${PROJECT_SOURCE_DIR}/lib/Runtime")
target_link_libraries(runtime-tests PRIVATE offload-rt-static GTest::gtest_main ZLIB::ZLIB)
