cmake_minimum_required(VERSION 3.16)
project(app C CXX)

find_package(kiln 0.1 REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE kiln::kiln)

add_executable(app-static app.c)
target_link_libraries(app-static PRIVATE kiln::static)

set_target_properties(app PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Werror)

find_package(kiln 99 QUIET)
if(kiln_FOUND)
  message(FATAL_ERROR "kiln passed for a later release")
endif()
