find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SIGC REQUIRED IMPORTED_TARGET sigc++-3.0)
find_path(ENTT_FOLDER signal/dispatcher.hpp PATH_SUFFIXES entt HINTS $ENV{TAGBUS_TOOLS}/include REQUIRED)

# EnTT alone, without the other libraries of its prefix.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/peers)
file(CREATE_LINK ${ENTT_FOLDER} ${CMAKE_CURRENT_BINARY_DIR}/peers/entt SYMBOLIC)

tagbus_program(bench GLOB *.cc
               LINK tagbus::tag_files tagbus::inspector tagbus::lua benchmark::benchmark PkgConfig::SIGC)
target_include_directories(bench SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/peers)
set_target_properties(bench PROPERTIES EXCLUDE_FROM_ALL ON)

# Game traffic alone, which builds in a fraction of the time.
tagbus_program(bench_game GLOB game_*.cc report.cc LINK tagbus::tagbus benchmark::benchmark)
target_include_directories(bench_game SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/peers)
set_target_properties(bench_game PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
