# Built on request: `cmake --build build --target benchmarks`, or `benchmark_NAME` for one.
add_custom_target(benchmarks)

# NAME.cpp, linked with the libraries named after it.
function(voxheat_benchmark name)
  add_executable(benchmark_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  voxheat_compile_options(benchmark_${name})
  target_include_directories(benchmark_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(benchmark_${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks benchmark_${name})
endfunction()

voxheat_benchmark(bodies voxheat_bodies)
voxheat_benchmark(reading voxheat_input)
