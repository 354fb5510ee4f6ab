# Read by find_package(voxheat), which gives the target voxheat::voxheat.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/voxheat-targets.cmake)
